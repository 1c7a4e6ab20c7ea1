// The last element that a strided index reaches need not have a whole stride after it.
#include <stdio.h>

static const unsigned char kinds[7] = {1, 0, 2, 0, 3, 0, 4};

__attribute__((noinline)) static void describe(long i) {
    switch (kinds[2 * i]) {
    case 1: puts("one"); break;
    case 2: printf("two %ld\n", i); break;
    case 3: printf("%s\n", "three"); break;
    case 4: printf("%ld four\n", i); break;
    default: __builtin_unreachable();
    }
}

int main(void) {
    for (volatile long i = 0; i < 4; i++) describe(i);
}
