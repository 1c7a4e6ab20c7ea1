/* libwebp: encodes a picture with and without loss, and decodes it.  usage: libwebp [scale] */
#include "common.h"
#include <src/webp/decode.h>
#include <src/webp/encode.h>

enum { SIDE = 112, STRIDE = 3 * SIDE, BYTES = STRIDE * SIDE };

int main(int argc, char **argv)
{
    uint8_t *picture = allocate(BYTES), *back = allocate(BYTES), *file;
    uint32_t seed = 1, hash = HASH_INIT;
    for (int round = 0; round < scale_argument(argc, argv); round++) {
        for (int i = 0; i < BYTES; i++) {
            int x = i % STRIDE / 3, y = i / STRIDE;
            picture[i] = (x * x + y * (y + round)) / (20 + 9 * (i % 3)) + next_random(&seed) % 6;
        }
        for (int quality = 50; quality <= 90; quality += 20) {
            size_t size = WebPEncodeRGB(picture, SIDE, SIDE, STRIDE, quality, &file);
            CHECK(WebPDecodeRGBInto(file, size, back, BYTES, STRIDE));
            hash = hash_bytes(hash, back, BYTES);
            WebPFree(file);
        }
        size_t size = WebPEncodeLosslessRGB(picture, SIDE, SIDE / 2, STRIDE, &file);
        CHECK(WebPDecodeRGBInto(file, size, back, BYTES, STRIDE));
        CHECK(memcmp(picture, back, BYTES / 2) == 0);
        WebPFree(file);
    }
    printf("libwebp %08" PRIx32 "\n", hash);
}
