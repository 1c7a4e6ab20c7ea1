#include <stdio.h>

int main(void) {
    printf("Hello from %s!\n", "svc");
    return 0;
}
