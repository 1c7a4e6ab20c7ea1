#include "show.h"

typedef unsigned __int128 U;
typedef __int128 S;

static unsigned long state = 1;
static unsigned long draw(void) { return state = state * 6364136223846793005 + 1442695040888963407; }
static U sample(void) {
    U value = (U)draw() << 64;
    value |= draw();
    value >>= draw() >> 57;
    return draw() >> 63 ? value : -value;
}
static unsigned long hash;
static void mix(U value) { hash = (hash ^ value ^ (unsigned long)(value >> 64) * 31) * 1099511628211; }
static S spread(int a, S b, int c, S d, S e, S f) { return a + b + c + d + e + f; }
static S folded = ((S)1 << 100) / 3 * -7 % ((S)1 << 90);

int main(void) {
    for (int i = 0; i < 3000; i++) {
        U a = sample(), b = sample() | 1;
        int count = draw() >> 57;
        mix(a + b); mix(a - b); mix(a * b); mix(a / b); mix(a % b); mix((S)a / (S)b); mix((S)a % (S)b);
        mix(a << count); mix(a >> count); mix((S)a >> count); mix(a << 64); mix((S)a >> 100); mix(a >> 0); mix(a << 7);
        mix(~a & b ^ -b); mix(a < b); mix((S)a <= (S)b); mix(a == a + (i & 1)); mix(!a); mix((short)a); mix((S)(int)a);
        mix((U)(double)(a >> 1)); mix((S)(float)((S)a >> 1));
        a += i; a++; a >>= 1;
        mix(a--); mix(a);
        S result;
        long small;
        mix(__builtin_mul_overflow(a, (S)b, &result)); mix(result);
        mix(__builtin_sub_overflow((S)a, b, &small)); mix(small);
        mix(__builtin_add_overflow(a, b, &a)); mix(a);
    }
    INT(hash); BYTES(folded); INT(spread(1, 2, 3, 4, 5, (S)6 << 64) >> 60); INT(_Alignof(S));
    REAL((long double)folded); INT((S)(long double)(folded >> 50));
    switch (folded) {
    case 0: puts("zero"); break;
    case -((S)1 << 91) ... -1: puts("negative"); break;
    default: puts("other");
    }
}
