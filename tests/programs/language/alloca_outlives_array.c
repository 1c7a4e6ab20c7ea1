// Memory from alloca lasts until the return, even if a variable-length array was in scope when it was taken.
#include <stdio.h>
#include <string.h>

static void at_block_end(int size) {
    char *names[3];
    for (int i = 0; i < 3; i++) {
        char name[size];
        sprintf(name, "name%d", i);
        names[i] = strcpy(__builtin_alloca(size), name);
    }
    printf("%s %s %s\n", names[0], names[1], names[2]);
}

static void at_earlier_jump(int size) {
    char *names[3];
    for (int i = 0; i < 3; i++) {
        char outer[size];
        sprintf(outer, "outer%d", i);
        for (int round = 0;; round++) {
            char inner[size];
            if (round == 1) break;
            names[i] = strcpy(__builtin_alloca(size), strcpy(inner, outer));
        }
    }
    printf("%s %s %s\n", names[0], names[1], names[2]);
}

// An array whose scope has no alloca is still freed.
static void beside(int size) {
    char *kept = strcpy(__builtin_alloca(size), "kept");
    for (int i = 0; i < 100000; i++) {
        volatile char large[size * 100];
        large[0] = 1;
    }
    puts(kept);
}

int main(void) {
    at_block_end(16);
    at_earlier_jump(16);
    beside(16);
}
