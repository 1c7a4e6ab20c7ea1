// flags: -std=c23
// gcc 12 has none of this, so the values are those that C23 gives.
#include <stdio.h>

#define PAIR(T) struct pair_##T { T first, second; struct pair_##T *next; }
static PAIR(int) make(void) { return (PAIR(int)){40, 2}; }
PAIR(int);
enum colour { RED, GREEN };
enum colour { RED, GREEN };
enum wide { SMALL = 1, LAST_INT = 0x7fffffff, PAST_INT, LARGE = 0x100000000 };
enum huge : __int128 { HIGH = (__int128)1 << 100, HIGHER };
constexpr struct { int x; double y; } point = {4, 0.5f};

static unsigned _BitInt(7) twice(unsigned _BitInt(7) n) { return n + n; }

int main(void) {
    PAIR(int) pair = make();
    printf("%d %zu %ld %d %d\n", pair.first + pair.second, sizeof SMALL, (long)PAST_INT,
           (int)(HIGHER - HIGH), point.x);

    volatile unsigned _BitInt(7) small = 100;
    volatile _BitInt(40) middle = -(1wb << 0);
    unsigned _BitInt(100) wide = 1267650600228229401496703205375uwb;
    struct { _BitInt(3) low; unsigned _BitInt(9) bits : 5; } packed = {3, 31};
    int through_int = small + 100;
    small += 30;
    packed.low = (_BitInt(3))(packed.low + 1), packed.bits++;
    printf("%d %d %d %d %d\n", (int)twice(100), through_int, (int)small, (int)packed.low, (int)packed.bits);
    printf("%ld %lu %d\n", (long)(middle >> 39), (unsigned long)(unsigned _BitInt(40))middle, wide + 1uwb == 0);
    printf("%zu %zu %zu %d\n", sizeof(3wb), sizeof middle, sizeof wide, _Generic(-small, unsigned _BitInt(7): 1));
}
