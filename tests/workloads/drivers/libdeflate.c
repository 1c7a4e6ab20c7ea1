/* libdeflate: gzip and zlib streams at three levels, and both checksums.  usage: libdeflate [scale] */
#include "common.h"
#include <libdeflate.h>

enum { SIZE = 130000, BOUND = 2 * SIZE };

int main(int argc, char **argv)
{
    static const int levels[] = {1, 6, 10};
    int scale = scale_argument(argc, argv);
    char *text = allocate(SIZE), *packed = allocate(BOUND), *back = allocate(SIZE);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    uint32_t crc = 0, adler = 1;

    for (int round = 1; round <= scale; round++) {
        fill_text(text, SIZE, round);
        for (int i = 0; i < 3; i++) {
            struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(levels[i]);
            size_t size = libdeflate_gzip_compress(compressor, text, SIZE, packed, BOUND);
            CHECK(libdeflate_gzip_decompress(decompressor, packed, size, back, SIZE, NULL) == 0);
            CHECK(memcmp(text, back, SIZE) == 0);
            crc = libdeflate_crc32(crc, packed, size);
            libdeflate_free_compressor(compressor);
        }
        for (int skipped = 0; skipped < 500; skipped++) {
            crc = libdeflate_crc32(crc, text + skipped, SIZE - 2 * skipped);
            adler = libdeflate_adler32(adler, text + skipped, SIZE - 2 * skipped);
        }
    }
    printf("libdeflate %08" PRIx32 " %08" PRIx32 "\n", crc, adler);
    libdeflate_free_decompressor(decompressor);
    free(text);
    free(packed);
    free(back);
    return 0;
}
