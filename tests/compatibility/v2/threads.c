/* svc build threads.c -o threads.bc
 * threads.snapshot was taken after 20,000 units of fuel, with a stack of 4,096 bytes, while all the threads were alive. */
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static long turn, total;
static _Thread_local long own = 1;

static void *take_turns(void *number) {
    for (int round = 0; round < 100; round++) {
        pthread_mutex_lock(&lock);
        while (turn % 3 != (long)number)
            pthread_cond_wait(&changed, &lock);
        total = (total * 31 + own++ + turn++) % 1000003;
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&lock);
    }
    return 0;
}

int main(void) {
    pthread_t threads[3];
    pthread_attr_t how;
    pthread_attr_init(&how);
    pthread_attr_setstacksize(&how, 16384);
    for (long i = 0; i < 3; i++)
        pthread_create(&threads[i], &how, take_turns, (void *)i);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], 0);
    printf("%ld %ld\n", turn, total);
}
