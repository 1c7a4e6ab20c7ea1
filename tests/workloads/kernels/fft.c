/* Radix-2 Fourier transforms, forwards and back.
 * usage: fft [scale] */
#include "../drivers/common.h"
#include <math.h>

enum { BITS = 12, SIZE = 1 << BITS };

typedef struct {
    double re, im;
} Complex;

static void reorder(Complex *data, int n)
{
    for (int i = 1, j = 0; i < n; i++) {
        int bit = n >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j ^= bit;
        if (i < j) {
            Complex held = data[i];
            data[i] = data[j];
            data[j] = held;
        }
    }
}

static void transform(Complex *data, const Complex *roots, int n, double sign)
{
    reorder(data, n);
    for (int half = 1; half < n; half *= 2)
        for (int start = 0; start < n; start += 2 * half)
            for (int k = 0; k < half; k++) {
                Complex w = roots[k * (n / 2 / half)], *a = &data[start + k], *b = a + half;
                double re = w.re * b->re - sign * w.im * b->im;
                double im = w.re * b->im + sign * w.im * b->re;
                *b = (Complex){a->re - re, a->im - im};
                *a = (Complex){a->re + re, a->im + im};
            }
}

int main(int argc, char **argv)
{
    Complex *data = allocate(SIZE * sizeof *data), *roots = allocate(SIZE * sizeof *roots);
    double peak = 0;
    for (int i = 0; i < SIZE; i++) {
        double angle = 8 * atan(1) * i / SIZE;
        roots[i] = (Complex){cos(angle), -sin(angle)};
        data[i] = (Complex){i % 17, i % 5};
    }
    for (int round = 0; round < 60 * scale_argument(argc, argv); round++) {
        transform(data, roots, SIZE, 1);
        peak += data[round % SIZE].re;
        transform(data, roots, SIZE, -1);
        for (int i = 0; i < SIZE; i++)
            data[i] = (Complex){data[i].re / SIZE, data[i].im / SIZE};
    }
    printf("fft %.2f\n", peak);
}
