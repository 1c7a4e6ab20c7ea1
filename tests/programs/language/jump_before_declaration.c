/* A variable lives as long as its block, even while a jump has gone back past its declaration. */
#include <stdio.h>

int main(void) {
    for (int round = 0; round < 2; round++) {
        int *kept = 0;
    again:
        if (kept) {
            printf("%d\n", *kept);
            continue;
        }
        int late = 40 + round;
        kept = &late;
        goto again;
    }
}
