/* floor, ceil, fmin and fmax, which the VM computes in line, and selections between floats. */
#include <math.h>
#include <stdio.h>

static volatile double values[] = {0.0, -0.0, 0.3, -0.3, 1.0, -1.0, 2.5, -2.5, 8388607.5, -8388607.5,
                                   4503599627370495.5, -4503599627370495.5, 1e19, -1e19, INFINITY, -INFINITY, NAN};
enum { COUNT = sizeof values / sizeof *values };

static void show(double x)
{
    isnan(x) ? printf(" nan") : printf(" %.1f", x);
}

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        double x = values[i];
        show(floor(x)), show(ceil(x)), show(floorf(x)), show(ceilf(x));
        for (int j = 6; j < COUNT; j += 10) {
            double y = values[j];
            show(fmin(x, y)), show(fmax(x, y)), show(fminf(y, x)), show(fmaxf(y, x));
            show(x < y ? x : y), show(x > y ? x : y), show(x < y ? y : x), show(x > y ? y : x);
            show(i % 2 ? x : y);
        }
        int n = (i - 8) * 1000003;
        printf(" %d %d %d\n", n / 8, n / 1000, n % 1000);
    }
}
