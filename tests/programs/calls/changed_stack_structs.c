// A small struct that arrives on the stack, since the registers are taken, is changed in part and passed on in them.
#include <stdio.h>

#define KEPT __attribute__((noinline))
#define EIGHT(type) type a, type b, type c, type d, type e, type f, type g, type h
#define SIX(type) type a, type b, type c, type d, type e, type f

struct pair { long first, second; };
struct point { float x, y, z; };

KEPT void show(struct pair pair) { printf("%ld %ld\n", pair.first, pair.second); }

KEPT void sent(SIX(long), struct pair pair) {
    pair.first = a + b + c + d + e + f;
    show(pair);
}

KEPT struct pair returned(SIX(long), struct pair pair) {
    pair.second = a + b + c + d + e + f;
    return pair;
}

KEPT struct point moved(EIGHT(double), struct point point) {
    point.y = a + b + c + d + e + f + g + h;
    return point;
}

volatile int one = 1;

int main(void) {
    struct pair pair = {one + 10, one + 20};
    sent(one, 2, 3, 4, 5, 7, pair);
    show(returned(one, 2, 3, 4, 5, 8, pair));
    struct point point = moved(one, 2, 3, 4, 5, 6, 7, 8, (struct point){one, 2, 3});
    printf("%g %g %g\n", point.x, point.y, point.z);
}
