/* Squares polynomials by a Fourier transform over a prime field.
 * usage: ntt [scale] */
#include "../drivers/common.h"

enum { SIZE = 1 << 12, PRIME = 998244353, GENERATOR = 3 };

static uint32_t times(uint32_t a, uint32_t b) { return (uint64_t)a * b % PRIME; }

static uint32_t power(uint32_t base, uint32_t exponent)
{
    uint32_t result = 1;
    for (; exponent; exponent /= 2, base = times(base, base))
        if (exponent % 2)
            result = times(result, base);
    return result;
}

/* Reads every `stride`th input. */
static void transform(uint32_t *out, const uint32_t *in, int n, int stride, uint32_t root)
{
    if (n == 1) {
        *out = *in;
        return;
    }
    transform(out, in, n / 2, 2 * stride, times(root, root));
    transform(out + n / 2, in + stride, n / 2, 2 * stride, times(root, root));
    uint32_t twiddle = 1;
    for (int k = 0; k < n / 2; k++, twiddle = times(twiddle, root)) {
        uint32_t even = out[k], odd = times(out[k + n / 2], twiddle);
        out[k] = even + odd < PRIME ? even + odd : even + odd - PRIME;
        out[k + n / 2] = even >= odd ? even - odd : even + PRIME - odd;
    }
}

int main(int argc, char **argv)
{
    uint32_t *a = allocate(SIZE * sizeof *a), *b = allocate(SIZE * sizeof *b);
    uint32_t root = power(GENERATOR, (PRIME - 1) / SIZE), shrink = power(SIZE, PRIME - 2);
    for (int i = 0; i < SIZE; i++)
        a[i] = i * i % 1009;
    for (int round = 0; round < 35 * scale_argument(argc, argv); round++) {
        transform(b, a, SIZE, 1, root);
        for (int i = 0; i < SIZE; i++)
            b[i] = times(times(b[i], b[i]), shrink);
        transform(a, b, SIZE, 1, power(root, PRIME - 2));
    }
    printf("ntt %08" PRIx32 "\n", hash_bytes(HASH_INIT, a, SIZE * sizeof *a));
}
