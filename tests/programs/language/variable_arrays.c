#include "show.h"

static int calls;
static int next(int n) { calls++; return n; }
static long sum(int rows, int columns, int m[static rows][next(columns)]) {
    long total = sizeof *m;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) total += m[i][j];
    return total;
}
static int outer_effect(int n, int a[n++]) { return n; }
int prototype(int n, int a[*][*]);

int main(void) {
    int n = 3;
    typedef int Row[next(n)];
    n = 10;
    Row m[n - 8], *p = m;
    INT(sizeof(Row)); INT(sizeof m); INT(calls);
    for (int i = 0; i < 6; i++) m[i / 3][i % 3] = i;
    INT(sum(2, 3, m)); INT(calls); INT(outer_effect(1, 0));
    INT((++p)[0][1]); INT(p - m); INT((char *)(p + 1) - (char *)m);
    INT(sizeof(int[next(4)][2])); INT(sizeof *(next(0), p)); INT(sizeof(int (*)[next(4)])); INT(calls);
    INT(sizeof *(int (*)[n++])p); INT(n);
    __typeof__(m) like;
    INT(sizeof like); INT(_Alignof(double[n]));
    struct point { double x, y; } points[n];
    points[n - 1] = (struct point){1, 2};
    REAL(points[10].y);

    /* Each way out of the scope frees the array; a leak would overflow the stack. */
    long total = 0;
    for (int i = 0; i < 3000; i++) {
        char big[100000 + i];
        big[i] = 1;
        total += big[i];
        if (i % 3 == 0) continue;
        switch (i % 3) {
        case 1: { char more[sizeof big]; more[0] = 1; total += more[0]; break; }
        default: goto skip;
        }
    skip:;
    }
    int round = 0;
again:;
    char churn[200000 + round];
    churn[round] = 1;
    total += churn[round] + ({ char inner[round + 100000]; inner[7] = 2; inner[7]; });
    if (++round < 1000) goto again;
    INT(total);
    _Alignas(256) char aligned[n];
    INT((unsigned long)aligned % 256);
}
