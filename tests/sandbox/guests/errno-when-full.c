/* expect: exit 0 (errno can be read for the first time when no memory is left) */
#include <errno.h>
#include <stdlib.h>

static void *volatile block;

int main(void) {
    for (size_t size = 1 << 20; size > 0; size /= 2)
        while ((block = malloc(size))) {}
    return errno != ENOMEM;
}
