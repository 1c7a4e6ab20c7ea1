#include <pthread.h>

static int counter;

static void *add(void *unused) {
    counter++; // FAULT: race
    return unused;
}

int main(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, add, 0);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
}
