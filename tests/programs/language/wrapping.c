// flags: -fwrapv -fno-strict-aliasing
#include <limits.h>
#include "show.h"

__attribute__((noinline)) static int grows(int n) { return n + 1 > n; }
__attribute__((noinline)) static int steps(int from) {
    int count = 0;
    for (int i = from; i > 0; i += i) count++;
    return count;
}
__attribute__((noinline)) static int punned(int *i, float *f) { *i = 1; *f = 0; return *i; }

int main(void) {
    int cell;
    INT(grows(INT_MAX)); INT(steps(1)); INT(punned(&cell, (float *)&cell));
}
