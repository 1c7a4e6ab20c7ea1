/* Zstandard: three levels, and back.  usage: zstd [scale] */
#include "common.h"
#include <zstd.h>

enum { SIZE = 200000, BOUND = 2 * SIZE };

int main(int argc, char **argv)
{
    static const int levels[] = {1, 3, 9};
    unsigned char *text = allocate(SIZE), *packed = allocate(BOUND), *back = allocate(SIZE);
    uint64_t total = 0;
    for (int round = 1; round <= scale_argument(argc, argv); round++) {
        fill_text((char *)text, SIZE, round);
        for (int i = 0; i < 3; i++) {
            size_t size = ZSTD_compress(packed, BOUND, text, SIZE, levels[i]);
            CHECK(ZSTD_decompress(back, SIZE, packed, size) == SIZE);
            CHECK(memcmp(text, back, SIZE) == 0);
            total += size;
        }
    }
    /* The exact size depends on the width of a pointer. */
    printf("zstd %d%%\n", (int)(100 * total / (3 * SIZE) / scale_argument(argc, argv)));
}
