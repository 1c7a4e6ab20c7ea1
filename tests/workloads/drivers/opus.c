/* Opus, in fixed point: encodes and decodes speech and music.  usage: opus [scale] */
#include "common.h"
#include <opus.h>

enum { RATE = 48000, FRAME = 960 };

int main(int argc, char **argv)
{
    static const int uses[] = {OPUS_APPLICATION_VOIP, OPUS_APPLICATION_AUDIO};
    uint32_t seed = 1, hash = HASH_INIT, time = 0;
    for (int i = 0; i < 2; i++) {
        OpusEncoder *encoder = opus_encoder_create(RATE, 1, uses[i], NULL);
        OpusDecoder *decoder = opus_decoder_create(RATE, 1, NULL);
        CHECK(opus_encoder_ctl(encoder, OPUS_SET_BITRATE(i ? 96000 : 16000)) == OPUS_OK);
        for (int frame = 0; frame < 18 * scale_argument(argc, argv); frame++) {
            opus_int16 sound[FRAME];
            unsigned char packet[1500];
            for (int at = 0; at < FRAME; at++, time++)
                sound[at] = time * (40 + frame % 9) % 9000 + time % 97 * 30 + next_random(&seed) % 500 - 6000;
            int size = opus_encode(encoder, sound, FRAME, packet, sizeof packet);
            CHECK(size > 0 && opus_decode(decoder, packet, size, sound, FRAME, 0) == FRAME);
            hash = hash_bytes(hash, sound, sizeof sound);
        }
        opus_encoder_destroy(encoder);
        opus_decoder_destroy(decoder);
    }
    printf("opus %08" PRIx32 "\n", hash);
}
