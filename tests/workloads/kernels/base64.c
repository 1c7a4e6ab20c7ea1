/* Encodes and decodes Base64, and takes a CRC of the text.
 * usage: base64 [scale] */
#include "../drivers/common.h"

enum { SIZE = 3 << 14 };

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static signed char values[256];
static uint32_t remainders[256];

typedef struct {
    unsigned char *bytes;
    size_t length;
} Buffer;

static void put(Buffer *buffer, int byte)
{
    buffer->bytes[buffer->length++] = byte;
}

static void encode(Buffer *out, const Buffer *in)
{
    out->length = 0;
    for (size_t i = 0; i + 2 < in->length; i += 3) {
        uint32_t group = in->bytes[i] << 16 | in->bytes[i + 1] << 8 | in->bytes[i + 2];
        for (int shift = 18; shift >= 0; shift -= 6)
            put(out, digits[group >> shift & 63]);
    }
}

static void decode(Buffer *out, const Buffer *in)
{
    uint32_t pending = 0;
    int count = 0;
    out->length = 0;
    for (size_t i = 0; i < in->length; i++) {
        pending = pending << 6 | values[in->bytes[i]];
        count += 6;
        if (count >= 8) {
            count -= 8;
            put(out, pending >> count & 255);
        }
    }
}

int main(int argc, char **argv)
{
    Buffer plain = {allocate(SIZE), SIZE}, coded = {allocate(SIZE / 3 * 4), 0};
    uint32_t crc = 0;
    fill_text((char *)plain.bytes, SIZE, 5);
    for (int i = 0; i < 64; i++)
        values[(int)digits[i]] = i;
    for (uint32_t i = 0; i < 256; i++) {
        remainders[i] = i;
        for (int bit = 0; bit < 8; bit++)
            remainders[i] = remainders[i] >> 1 ^ (remainders[i] & 1 ? UINT32_C(0xedb88320) : 0);
    }
    for (int round = 0; round < 40 * scale_argument(argc, argv); round++) {
        plain.bytes[round % SIZE]++;
        encode(&coded, &plain);
        for (size_t i = 0; i < coded.length; i++)
            crc = remainders[(crc ^ coded.bytes[i]) & 255] ^ crc >> 8;
        decode(&plain, &coded);
    }
    printf("base64 %08" PRIx32 "\n", crc);
}
