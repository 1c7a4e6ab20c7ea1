#include <pthread.h>
#include <stdlib.h>

static void *drop(void *block) {
    free(block);
    return 0;
}

int main(void) {
    pthread_t thread;
    int *block = malloc(sizeof *block);
    pthread_create(&thread, 0, drop, block);
    pthread_join(thread, 0);
    *block = 1; // FAULT: use-after-free
}
