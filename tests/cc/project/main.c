#include <pthread.h>
#include <stdio.h>

#include "counter.h"
#include "shape.h"

static void *work(void *unused) {
    counter_add(10);
    return unused;
}

int main(void) {
    pthread_t thread;
    counter_total++;
    counter_add(1);
    counter_add(2);
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    printf("%d %d %d ", counter_total, counter_calls, counter_adder() == counter_add);
    printf("%g\n", distance((struct point){1, 1}, (struct point){4, 5}));
}
