/* Compresses generated text into the .xz format with each match finder and check, and reads it back. */
#include "common.h"
#include "lzma.h"

int main(int argc, char **argv)
{
    static const lzma_check checks[] = {LZMA_CHECK_CRC32, LZMA_CHECK_CRC64, LZMA_CHECK_SHA256};
    static const lzma_match_finder finders[] = {LZMA_MF_HC3, LZMA_MF_HC4, LZMA_MF_BT2, LZMA_MF_BT3, LZMA_MF_BT4};
    size_t size = 8000 * (size_t)scale_argument(argc, argv), bound = lzma_stream_buffer_bound(size), total = 0;
    uint8_t *text = allocate(size), *packed = allocate(bound), *unpacked = allocate(size);
    uint32_t hash = HASH_INIT;
    for (uint32_t round = 0; round < 5; round++) {
        lzma_options_lzma options;
        CHECK(!lzma_lzma_preset(&options, round + 1));
        options.mf = finders[round];
        options.dict_size = 1 << 16;
        lzma_filter filters[] = {{LZMA_FILTER_X86, NULL}, {LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};
        fill_text((char *)text, size, round + 1);
        size_t length = 0, read = 0, written = 0;
        uint64_t limit = UINT64_MAX;
        CHECK(lzma_stream_buffer_encode(filters + round % 2, checks[round % 3], NULL, text, size, packed, &length, bound) ==
              LZMA_OK);
        CHECK(lzma_stream_buffer_decode(&limit, 0, NULL, packed, &read, length, unpacked, &written, size) == LZMA_OK);
        CHECK(written == size && memcmp(text, unpacked, size) == 0);
        hash = hash_bytes(hash, packed, length);
        total += length;
        packed[length / 2] ^= 1;
        read = written = 0;
        CHECK(lzma_stream_buffer_decode(&limit, 0, NULL, packed, &read, length, unpacked, &written, size) != LZMA_OK);
    }
    printf("liblzma %zu %08" PRIx32 "\n", total, hash);
    return 0;
}
