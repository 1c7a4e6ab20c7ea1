// Has a bug, for `svc run --check` to find.
#include <stdio.h>

int main(void) {
    int scores[10];
    for (int i = 1; i <= 10; i++)
        scores[i] = i * i;
    printf("%d\n", scores[5]);
}
