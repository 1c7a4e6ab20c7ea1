/* A switch whose default goes straight back to the switch. */
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

OPAQUE int range(int state) {
    for (;;) switch (state) {
        case 0: case 1: case 2: return state + 10;
        default: state = 1;
    }
}
OPAQUE int scattered(int state) {
    for (;;) switch (state) {
        case 1: case 3: case 6: return state + 10;
        default: state = 3;
    }
}

int main(void) {
    static volatile int states[] = {-1, 0, 2, 6, 7, 65};
    for (int i = 0; i < 6; i++) printf("%d %d\n", range(states[i]), scattered(states[i]));
}
