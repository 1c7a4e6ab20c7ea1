// targets: x86_64 riscv64 aarch64
// flags: -lm
/* Each way to ask for it makes arithmetic obey the rounding mode and raise its exceptions.
   gcc lacks the pragma, so the expected output follows C17 F.8. */
#include <fenv.h>
#include <math.h>
#include "show.h"

#define MOVES(Type, ...) {                                          \
    fesetround(FE_DOWNWARD);                                        \
    Type low = __VA_ARGS__;                                         \
    fesetround(FE_UPWARD);                                          \
    Type high = __VA_ARGS__;                                        \
    fesetround(FE_TONEAREST);                                       \
    printf("%s moves: %d\n", #__VA_ARGS__, low < high);             \
}
#define RAISES(exception, ...) {                                    \
    feclearexcept(FE_ALL_EXCEPT);                                   \
    (void)(__VA_ARGS__);                                            \
    int is_raised = fetestexcept(exception) != 0;                   \
    printf("%s raises %s: %d\n", #__VA_ARGS__, #exception, is_raised); \
}

__attribute__((optimize("rounding-math"))) static void by_attribute(void) { MOVES(double, 1.0 / 3) }

#pragma GCC push_options
#pragma GCC optimize "-frounding-math"
static void by_option(void) { MOVES(float, 1.0f / 3) }
#pragma GCC pop_options

static void in_block(void) {
#pragma STDC FENV_ACCESS ON
    MOVES(double, 0.1 * 3)
}

#pragma STDC FENV_ACCESS ON
static double third(double x) { return x / 3; }

int main(void) {
    by_attribute(), by_option(), in_block();
    double one = 1, zero = 0, not_a_number = NAN;
    MOVES(double, third(1)) MOVES(double, one + 1e-30) MOVES(long double, 1.0L / 3) MOVES(double, sqrt(2))
    MOVES(float, 0.1) MOVES(float, 16777217) MOVES(double, ~0ul) MOVES(double, rint(2.5))
    MOVES(double, ((unsigned __int128)1 << 100) + 1) MOVES(double, __real__((1.0 + 1.0i) / (3.0 + 0.0i)))
    MOVES(int, !signbit(one - one)) MOVES(int, !signbit(1.0 - 1.0)) MOVES(double, 0.5 + 0.25)
    RAISES(FE_DIVBYZERO, 1.0 / 0.0) RAISES(FE_INVALID, zero / zero) RAISES(FE_OVERFLOW, (float)1e300)
    RAISES(FE_INVALID, (int)(one * 1e30)) RAISES(FE_INVALID, isless(not_a_number, one))
    RAISES(FE_INVALID, not_a_number == one) RAISES(FE_DIVBYZERO, zero ? one / zero : 0)

    fesetround(FE_UPWARD);
    static double translated = 1.0 / 3;
    int sized[(int)6.5] = {0};
    printf("%a %zu\n", translated, sizeof sized);
}
