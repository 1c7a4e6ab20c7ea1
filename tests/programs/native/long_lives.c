// Hundreds of values that live through hundreds of blocks, so that the code generator keeps some in stack slots.
#include <stdio.h>

#define TEN(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define HUNDRED(each, n) TEN(each, n##0) TEN(each, n##1) TEN(each, n##2) TEN(each, n##3) TEN(each, n##4) \
                         TEN(each, n##5) TEN(each, n##6) TEN(each, n##7) TEN(each, n##8) TEN(each, n##9)
#define ALL(each) HUNDRED(each, 1) HUNDRED(each, 2)

#define DECLARE(n) unsigned whole##n = seed * n; double real##n = seed + n / 4.0;
#define STIR(n) for (unsigned trip = 0; trip < seed; trip++) whole##n += hash, hash = hash * 3 + n;
#define GATHER(n) hash = hash * 31 + whole##n; sum += real##n;

static volatile unsigned seed = 2;

int main(void) {
    unsigned hash = 0;
    double sum = 0;
    ALL(DECLARE)
    for (int round = 0; round < 2; round++) {
        ALL(STIR)
    }
    ALL(GATHER)
    printf("%x %g\n", hash, sum);
}
