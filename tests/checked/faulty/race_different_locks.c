#include <pthread.h>
#include <string.h>

static pthread_mutex_t locks[2];
static char text[16];

static void *fill(void *lock) {
    pthread_mutex_lock(lock);
    memset(text, 'x', sizeof text); // FAULT: race
    pthread_mutex_unlock(lock);
    return 0;
}

int main(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, fill, &locks[i]);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
}
