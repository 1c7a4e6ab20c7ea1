/* Brotli: three qualities, and back.  usage: brotli [scale] */
#include "common.h"
#include <brotli/decode.h>
#include <brotli/encode.h>

enum { SIZE = 150000, BOUND = 2 * SIZE };

int main(int argc, char **argv)
{
    static const int levels[] = {1, 5, 8};
    unsigned char *text = allocate(SIZE), *packed = allocate(BOUND), *back = allocate(SIZE);
    uint64_t total = 0;
    for (int round = 1; round <= scale_argument(argc, argv); round++) {
        fill_text((char *)text, SIZE, round);
        for (int i = 0; i < 3; i++) {
            size_t size = BOUND, back_size = SIZE;
            CHECK(BrotliEncoderCompress(levels[i], 18, BROTLI_MODE_TEXT, SIZE, text, &size, packed));
            CHECK(BrotliDecoderDecompress(size, packed, &back_size, back) == 1);
            CHECK(memcmp(text, back, SIZE) == 0);
            total += size;
        }
    }
    /* The exact size depends on the width of a pointer. */
    printf("brotli %d%%\n", (int)(100 * total / (3 * SIZE) / scale_argument(argc, argv)));
}
