/* Nests of floating-point sums: some may run two outer trips at once, and some only look as if they could. */
#include <stdio.h>

enum { N = 21 };
static double a[N][N], b[N][N], x[N], y[N];
static float signal[N + 12], taps[12], filtered[N];

#define TEST __attribute__((noinline)) static double

TEST product(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++) sum += a[i][k] * a[k][j];
            b[i][j] = sum;
        }
    return b[0][0] + b[n - 1][n - 1] + b[0][n / 2];
}

TEST filter(int n) {
    for (int i = 0; i < n; i++) {
        float sum = signal[i];
        for (int k = 0; k < 12; k++) sum += signal[i + k] * taps[k];
        filtered[i] += sum;
    }
    return filtered[n - 1] - filtered[n / 2];
}

TEST used_afterwards(int n) {
    double total = 0, sum, last;
    int i = 0, turn = 0, other = 3;
    do {
        sum = turn;
        for (int k = 0; k < N; k++) sum -= last = a[i][k];
        total = total / 2 + sum;
        int old = turn;
        turn = other, other = old;
    } while (++i < n);
    return total + 3 * sum + 5 * last + i + turn;
}

TEST reads_what_it_wrote(int n) {
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int k = 0; k < N; k++) sum += a[i][k] * x[k];
        x[i] = sum / 64;
    }
    return x[n - 1];
}

TEST reads_behind_its_pointer(double *p, int n) {
    for (; n > 0; n--, p++) {
        double sum = 0, first = p[0];
        for (int k = 0; k < 12; k++) sum = sum / 2 + first;
        p[1] = sum;
    }
    return p[0];
}

TEST starts_from_the_last_sum(int n) {
    double sum = 1;
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < N; k++) sum = sum / 2 + a[i][k];
        y[i] = sum;
    }
    return y[n - 1];
}

TEST triangle(int n) {
    for (int i = 0; i < n; i++) {
        double sum = 0;
        int k = 0;
        do sum += a[i][k];
        while (++k <= i);
        y[i] = sum;
    }
    return y[n - 1];
}

TEST stops_on_the_sum(int n) {
    double sum;
    int i = 0;
    do {
        sum = 0;
        for (int k = 0; k < N; k++) sum += a[i][k];
        i++;
    } while (sum < 3 * n);
    return i;
}

/* Only a test of the addresses can tell whether these may run two trips at once. */
TEST through_pointers(double *out, const double *matrix, const double *vector, int rows, int columns) {
    for (int i = 0; i < rows; i++) {
        double sum = 0;
        for (int k = 0; k < columns; k++) sum += matrix[i * columns + k] * vector[k];
        out[i] = sum / 64;
    }
    return out[0] + out[rows / 2] + out[rows - 1];
}

TEST backwards(double *out, const double *in, unsigned count, unsigned width) {
    for (unsigned i = 0; i < count; i++) {
        double sum = in[i];
        for (unsigned k = 0; k < width; k++) sum = sum / 3 + in[i + width - k];
        out[i] = sum / 2;
    }
    return out[0] + out[count / 2] + out[count - 1];
}

/* Each trip may replace the pointer that the next one follows. */
TEST follows_what_it_wrote(double **rows, double **chosen, int count, int width) {
    double total = 0;
    for (int i = 0; i < count; i++) {
        double *row = rows[i], sum = row[0];
        for (int k = 0; k < width; k++) sum += row[k];
        chosen[i] = a[i];
        total += sum;
    }
    return total;
}

static void overlap_in_every_way(int n) {
    static double pool[600];
    for (volatile int width = 0; width < 14; width += width < 7 ? 7 : 1) {
        double total = 0;
        for (int at = 0; at < 360; at++) {
            for (int i = 0; i < 600; i++) pool[i] = i * 13 % 17 * 0.25;
            total += through_pointers(pool + at, pool + 80, pool + 30, n, width);
            total += backwards(pool + at, pool + 40, n, width);
        }
        double *rows[N + 1] = {x};
        total += follows_what_it_wrote(rows, rows + 1, n, width);
        printf("%a ", total);
    }
    printf("\n");
}

int main(void) {
    for (int i = 0; i < N * N; i++) a[i / N][i % N] = i / N * 0.3 + i * 7 % 11 * 0.01;
    for (int i = 0; i < N + 12; i++) signal[i] = i * 0.7f, taps[i % 12] = 1.0f / (i + 1), x[i % N] = i;
    for (volatile int n = 1; n < N; n += n < 4 ? 1 : 5) {
        printf("%a %a %a ", product(n), filter(n), used_afterwards(n));
        printf("%a ", reads_what_it_wrote(n));
        printf("%a ", reads_behind_its_pointer(x, n));
        printf("%a ", starts_from_the_last_sum(n));
        printf("%a %a\n", triangle(n), stops_on_the_sum(n));
        if (n == 2 || n == 9) overlap_in_every_way(n);
    }
}
