/* Conjugate gradients on a sparse matrix.
 * usage: gradient [scale] */
#include "../drivers/common.h"

enum { SIDE = 60, N = SIDE * SIDE };

typedef struct {
    int rows, *starts, *columns;
    double *values;
} Matrix;

static Matrix laplacian(void)
{
    static const int offsets[] = {-SIDE, -1, 0, 1, SIDE};
    Matrix m = {N, allocate((N + 1) * sizeof(int)), allocate(5 * N * sizeof(int)),
                allocate(5 * N * sizeof(double))};
    int count = 0;
    for (int row = 0; row < N; row++) {
        m.starts[row] = count;
        for (int i = 0; i < 5; i++)
            if (row + offsets[i] >= 0 && row + offsets[i] < N) {
                m.columns[count] = row + offsets[i];
                m.values[count++] = offsets[i] ? -1 : 4;
            }
    }
    m.starts[N] = count;
    return m;
}

static void multiply(const Matrix *m, const double *x, double *y)
{
    for (int row = 0; row < m->rows; row++) {
        double sum = 0;
        for (int i = m->starts[row]; i < m->starts[row + 1]; i++)
            sum += m->values[i] * x[m->columns[i]];
        y[row] = sum;
    }
}

static double dot(const double *a, const double *b, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

int main(int argc, char **argv)
{
    Matrix m = laplacian();
    double *x = allocate(4 * N * sizeof *x), *rest = x + N, *way = rest + N, *image = way + N;
    double sum = 0;
    for (int round = 0; round < 4 * scale_argument(argc, argv); round++) {
        for (int i = 0; i < N; i++) {
            x[i] = 0;
            rest[i] = way[i] = (i + round) % 7;
        }
        double error = dot(rest, rest, N);
        for (int step = 0; step < 100; step++) {
            multiply(&m, way, image);
            double length = error / dot(way, image, N), before = error;
            for (int i = 0; i < N; i++) {
                x[i] += length * way[i];
                rest[i] -= length * image[i];
            }
            error = dot(rest, rest, N);
            for (int i = 0; i < N; i++)
                way[i] = rest[i] + error / before * way[i];
        }
        sum += x[N / 2];
    }
    printf("gradient %.4f\n", sum);
}
