/* Small functions for watching the optimizer; docs/pipeline.md walks through them. */
int a[50][50], b[50][50];

int column_sum(int rows) {
    int sum = 0;
    for (int i = 0; i < rows; i++)
        sum += a[i][3];
    return sum;
}

void copy_element(int i, int j) {
    a[i][j] = b[i][j];
}

static const double pi = 3.141592653589793;

double circumference(double radius) {
    return 2 * pi * radius;
}

int triple(int x) {
    int verbose = 0;
    int square = x * x;
    if (verbose)
        a[0][0] = square;
    return 3 * x;
}
