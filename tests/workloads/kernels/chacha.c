/* The ChaCha20 stream cipher.
 * usage: chacha [scale] */
#include "../drivers/common.h"

enum { SIZE = 1 << 16 };

static uint32_t rotate(uint32_t x, int n) { return x << n | x >> (32 - n); }

static inline void quarter_round(uint32_t *x, int a, int b, int c, int d)
{
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 16);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 12);
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 8);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 7);
}

static void encrypt_block(uint32_t state[16], unsigned char *block)
{
    uint32_t x[16];
    memcpy(x, state, sizeof x);
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 4; i++)
            quarter_round(x, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++)
            quarter_round(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 64; i++)
        block[i] ^= (x[i / 4] + state[i / 4]) >> 8 * (i % 4);
    state[12]++;
}

int main(int argc, char **argv)
{
    unsigned char *text = allocate(SIZE);
    uint32_t state[16], seed = 17;
    for (int i = 0; i < 16; i++)
        state[i] = next_random(&seed);
    fill_text((char *)text, SIZE, seed);
    for (int round = 0; round < 55 * scale_argument(argc, argv); round++)
        for (int at = 0; at < SIZE; at += 64)
            encrypt_block(state, text + at);
    printf("chacha %08" PRIx32 "\n", hash_bytes(HASH_INIT, text, SIZE));
}
