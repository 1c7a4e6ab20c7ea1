/* Hashes a buffer with the rounds of BLAKE2s.
 * usage: blake [scale] */
#include "../drivers/common.h"

enum { SIZE = 1 << 16, ROUNDS = 10 };

static unsigned char schedule[ROUNDS][16];

static uint32_t rotate(uint32_t x, int by)
{
    return x >> by | x << (32 - by);
}

static uint32_t little_endian(const unsigned char *p)
{
    return p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24;
}

static void mix(uint32_t *v, int a, int b, int c, int d, uint32_t x, uint32_t y)
{
    v[a] += v[b] + x, v[d] = rotate(v[d] ^ v[a], 16);
    v[c] += v[d], v[b] = rotate(v[b] ^ v[c], 12);
    v[a] += v[b] + y, v[d] = rotate(v[d] ^ v[a], 8);
    v[c] += v[d], v[b] = rotate(v[b] ^ v[c], 7);
}

static void compress(uint32_t *state, const unsigned char *block, uint32_t count)
{
    uint32_t m[16], v[16];
    for (int i = 0; i < 16; i++)
        m[i] = little_endian(block + 4 * i);
    for (int i = 0; i < 8; i++)
        v[i] = state[i], v[i + 8] = UINT32_C(0x6a09e667) * (i + 1);
    v[12] ^= count;
    for (int round = 0; round < ROUNDS; round++) {
        const unsigned char *s = schedule[round];
        for (int i = 0; i < 4; i++)
            mix(v, i, i + 4, i + 8, i + 12, m[s[2 * i]], m[s[2 * i + 1]]);
        for (int i = 0; i < 4; i++)
            mix(v, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4, m[s[8 + 2 * i]], m[s[9 + 2 * i]]);
    }
    for (int i = 0; i < 8; i++)
        state[i] ^= v[i] ^ v[i + 8];
}

int main(int argc, char **argv)
{
    char *text = allocate(SIZE);
    uint32_t state[8] = {1};
    fill_text(text, SIZE, 3);
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < 16; i++)
            schedule[round][i] = (i * (2 * round + 1) + round) % 16;
    for (int pass = 0; pass < 60 * scale_argument(argc, argv); pass++)
        for (int at = 0; at < SIZE; at += 64)
            compress(state, (unsigned char *)text + at, at);
    printf("blake %08" PRIx32 "\n", state[0]);
}
