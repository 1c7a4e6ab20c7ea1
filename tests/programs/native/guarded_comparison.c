// targets: x86_64 riscv64 aarch64
// A comparison that the program skips raises no exception, though it would meet a NaN.
#include <fenv.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

NOINLINE int in_a_loop(const int *wanted, int count, double a, double b) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        if (wanted[i]) sum += (a < b) * wanted[i];
    return sum;
}

NOINLINE int in_a_branch(int wanted, double a, double b) { return wanted ? a <= b : 7; }

NOINLINE int after_a_test(float a, float b) { return a == a && a > b; }

NOINLINE int as_a_choice(int wanted, double a, double b) {
    int result = 5;
    if (wanted) result = a >= b ? 1 : 0;
    return result;
}

volatile double not_a_number = __builtin_nan("");
volatile int zero, three = 3;

#define SHOW(call) \
    do { \
        feclearexcept(FE_ALL_EXCEPT); \
        volatile int result = call; \
        int raised = fetestexcept(FE_INVALID) != 0; \
        printf("%d %d\n", result, raised); \
    } while (0)

int main(void) {
    int wanted[] = {zero, zero, zero};
    SHOW(in_a_loop(wanted, three, not_a_number, 1));
    SHOW(in_a_branch(zero, not_a_number, 1));
    SHOW(after_a_test(not_a_number, 1));
    SHOW(as_a_choice(zero, not_a_number, 1));
    SHOW(in_a_branch(three, not_a_number, 1));
}
