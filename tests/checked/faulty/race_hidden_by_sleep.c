#include <pthread.h>
#include <unistd.h>

static void *answer(void *result) {
    *(int *)result = 42;
    return 0;
}

int main(void) {
    int result = 0;
    pthread_t thread;
    pthread_create(&thread, 0, answer, &result);
    usleep(50000);
    int copy = result; // FAULT: race
    pthread_join(thread, 0);
    return copy != 42;
}
