/* Division by each kind of constant agrees with division by the same value in a variable. */
#include <limits.h>
#include <stdio.h>

static int checks, failures;

#define CHECK(T, divisor)                                                   \
    for (unsigned i = 0; i < COUNT; i++) {                                  \
        volatile T unknown = (T)(divisor);                                  \
        T n = (T)values[i];                                                 \
        checks++;                                                           \
        failures += n / (T)(divisor) != n / unknown || n % (T)(divisor) != n % unknown; \
    }
#define EACH_TYPE(d) CHECK(int, d) CHECK(unsigned, d) CHECK(long, d) CHECK(unsigned long, d)
#define WIDE(d) CHECK(long, d) CHECK(unsigned long, d)

enum { COUNT = 400 };
static unsigned long values[COUNT] = {0, 1, -1, 6, 7, -7, INT_MAX, INT_MIN, UINT_MAX, LONG_MAX, LONG_MIN, ULONG_MAX - 1};

int main(void) {
    unsigned long state = 1;
    for (int i = 12; i < COUNT; i++) values[i] = (long)(state = state * 6364136223846793005 + 1442695040888963407) >> i % 64;
    EACH_TYPE(1) EACH_TYPE(2) EACH_TYPE(-2) EACH_TYPE(3) EACH_TYPE(-3) EACH_TYPE(7) EACH_TYPE(-7) EACH_TYPE(10)
    EACH_TYPE(14) EACH_TYPE(641) EACH_TYPE(4096) EACH_TYPE(65521) EACH_TYPE(1000000007) EACH_TYPE(INT_MAX)
    EACH_TYPE(INT_MIN) EACH_TYPE(INT_MIN + 1) WIDE(1L << 40) WIDE(274177) WIDE(LONG_MAX) WIDE(LONG_MIN) WIDE(LONG_MIN + 1)
    printf("%d checks, %d failures\n", checks, failures);
}
