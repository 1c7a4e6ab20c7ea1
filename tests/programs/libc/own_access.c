// The library does not call a program's function whose name C leaves to programs.
#include <stdio.h>

static int calls;
int access(void) { return ++calls; }

int main(void) {
    char name[L_tmpnam];
    printf("%d", tmpnam(name) == name);
    printf(" %d\n", calls);
}
