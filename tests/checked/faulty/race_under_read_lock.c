#include <pthread.h>
#include <stdlib.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

static void *note_visit(void *block) {
    pthread_rwlock_rdlock(&lock);
    ((long *)block)[1] = 1; // FAULT: race
    pthread_rwlock_unlock(&lock);
    return 0;
}

int main(void) {
    pthread_t threads[2];
    long *block = calloc(2, sizeof *block);
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, note_visit, block);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
    free(block);
}
