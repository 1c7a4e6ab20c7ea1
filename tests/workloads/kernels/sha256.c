/* SHA-256's compression function over a buffer.
 * usage: sha256 [scale] */
#include "../drivers/common.h"
#include <math.h>

enum { SIZE = 1 << 16 };

static uint32_t constants[64];

static uint32_t rotate(uint32_t x, int n) { return x >> n | x << (32 - n); }

/* The fractions of the cube roots of the first primes. */
static void find_constants(void)
{
    for (int n = 2, count = 0; count < 64; n++) {
        int divisor = 2;
        while (n % divisor)
            divisor++;
        if (divisor == n)
            constants[count++] = (uint32_t)(uint64_t)(cbrt(n) * 4294967296.0);
    }
}

static void compress(uint32_t state[8], const unsigned char *block)
{
    uint32_t w[64];
    for (int i = 0; i < 16; i++, block += 4)
        w[i] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    for (int i = 16; i < 64; i++) {
        uint32_t far = w[i - 15], near = w[i - 2];
        w[i] = w[i - 16] + (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) + w[i - 7] +
               (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
    }
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < 64; i++) {
        uint32_t first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) +
                         constants[i] + w[i];
        uint32_t second =
            (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

int main(int argc, char **argv)
{
    unsigned char *text = allocate(SIZE);
    uint32_t state[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    find_constants();
    fill_text((char *)text, SIZE, 5);
    for (int round = 0; round < 45 * scale_argument(argc, argv); round++)
        for (int at = 0; at < SIZE; at += 64)
            compress(state, text + at);
    printf("sha256 %08" PRIx32 "\n", hash_bytes(HASH_INIT, state, sizeof state));
}
