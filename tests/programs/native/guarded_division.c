// targets: x86_64 riscv64 aarch64
// A floating-point operation that the program skips raises no exception.
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>

__attribute__((noinline)) double shares(const double *weights, int count, double total) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        if (weights[i] > 0) sum += weights[i] * (1 / total);
    return sum;
}

volatile double zero;
volatile int three = 3;

int main(void) {
    double weights[] = {zero, zero, zero};
    feclearexcept(FE_ALL_EXCEPT);
    volatile double sum = shares(weights, three, zero);
    int raised = fetestexcept(FE_DIVBYZERO) != 0;
    printf("%g %d\n", sum, raised);
}
