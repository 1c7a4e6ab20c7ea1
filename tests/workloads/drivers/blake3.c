/* BLAKE3: hashes long and short inputs, and reads extended output.  usage: blake3 [scale] */
#include "common.h"
#include <blake3.h>

enum { SIZE = 200000 };

int main(int argc, char **argv)
{
    int scale = scale_argument(argc, argv);
    char *text = allocate(SIZE);
    uint8_t output[2000];
    uint32_t hash = HASH_INIT;

    fill_text(text, SIZE, 1);
    for (int round = 0; round < 200 * scale; round++) {
        blake3_hasher hasher;
        blake3_hasher_init(&hasher);
        blake3_hasher_update(&hasher, &round, sizeof round);
        blake3_hasher_update(&hasher, text + round % 7, SIZE - 7 - round % 5000);
        blake3_hasher_finalize(&hasher, output, sizeof output);
        hash = hash_bytes(hash, output, sizeof output);
    }
    printf("blake3 %08" PRIx32 "\n", hash);
    free(text);
    return 0;
}
