/* Plain loops over arrays of floats and integers.
 * usage: saxpy [scale] */
#include "../drivers/common.h"

enum { LENGTH = 4000 };

static void add_scaled(float *y, const float *x, float a, int n)
{
    for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}

static void add(int32_t *y, const int32_t *x, size_t n)
{
    for (size_t i = 0; i < n; i++)
        y[i] += x[i];
}

static int32_t largest(const int32_t *x, int n)
{
    int32_t best = x[0];
    for (int i = 1; i < n; i++)
        if (x[i] > best)
            best = x[i];
    return best;
}

int main(int argc, char **argv)
{
    int rounds = 1000 * scale_argument(argc, argv), n = LENGTH + rounds % 7;
    float *x = allocate(n * sizeof *x), *y = allocate(n * sizeof *y);
    int32_t *a = allocate(n * sizeof *a), *b = allocate(n * sizeof *b);
    uint32_t seed = 1, hash = HASH_INIT;
    for (int i = 0; i < n; i++) {
        x[i] = y[i] = i % 16;
        a[i] = b[i] = (int32_t)(next_random(&seed) % 200) - 100;
    }
    for (int round = 0; round < rounds; round++) {
        add_scaled(y, x, round % 2 ? 0.5f : -0.25f, n);
        add(b, a, n);
        hash = hash * 31 + largest(b, n);
    }
    printf("saxpy %08" PRIx32 "\n", hash_bytes(hash, y, n * sizeof *y));
}
