/* Solves dense linear systems by LU decomposition with pivoting.
 * usage: lu [scale] */
#include "../drivers/common.h"
#include <math.h>

static void decompose(double **rows, int n)
{
    for (int k = 0; k < n; k++) {
        int pivot = k;
        for (int i = k + 1; i < n; i++)
            if (fabs(rows[i][k]) > fabs(rows[pivot][k]))
                pivot = i;
        double *row = rows[pivot];
        rows[pivot] = rows[k];
        rows[k] = row;
        for (int i = k + 1; i < n; i++) {
            double factor = rows[i][k] /= row[k];
            for (int j = k + 1; j <= n; j++)
                rows[i][j] -= factor * row[j];
        }
    }
}

/* The last column holds the right side, and then the solution. */
static void substitute(double **rows, int n)
{
    for (int i = n - 1; i >= 0; i--) {
        for (int j = i + 1; j < n; j++)
            rows[i][n] -= rows[i][j] * rows[j][n];
        rows[i][n] /= rows[i][i];
    }
}

int main(int argc, char **argv)
{
    int scale = scale_argument(argc, argv), n = 150 + scale % 2;
    double **rows = allocate(n * sizeof *rows), sum = 0;
    uint32_t seed = 7;
    for (int i = 0; i < n; i++)
        rows[i] = allocate((n + 1) * sizeof(double));
    for (int round = 0; round < 16 * scale; round++) {
        for (int i = 0; i < n; i++)
            for (int j = 0; j <= n; j++)
                rows[i][j] = next_random(&seed) % 1000 / 500.0 - 1;
        decompose(rows, n);
        substitute(rows, n);
        sum += rows[round % n][n];
    }
    printf("lu %.6f\n", sum);
}
