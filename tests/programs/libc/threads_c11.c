// flags: -pthread
/* <threads.h>: producers and consumers share a queue. */
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

enum { PAIRS = 3, ITEMS = 200, ROOM = 4 };

static mtx_t mutex;
static cnd_t has_room, has_items;
static int *queue[ROOM], count;
static once_flag once = ONCE_FLAG_INIT;
static tss_t sum_key;
static thread_local int taken;

static void initialize(void) {
    puts("once");
    mtx_init(&mutex, mtx_timed);
    cnd_init(&has_room);
    cnd_init(&has_items);
    tss_create(&sum_key, free);
}

static int produce(void *unused) {
    call_once(&once, initialize);
    for (int i = 1; i <= ITEMS; i++) {
        int *item = malloc(sizeof *item);
        *item = i;
        mtx_lock(&mutex);
        while (count == ROOM) cnd_wait(&has_room, &mutex);
        queue[count++] = item;
        cnd_signal(&has_items);
        mtx_unlock(&mutex);
    }
    return 0;
}

static int consume(void *unused) {
    call_once(&once, initialize);
    tss_set(sum_key, calloc(1, sizeof(int)));
    for (; taken < ITEMS; taken++) {
        mtx_lock(&mutex);
        while (count == 0) cnd_wait(&has_items, &mutex);
        int *item = queue[--count];
        cnd_signal(&has_room);
        mtx_unlock(&mutex);
        *(int *)tss_get(sum_key) += *item;
        free(item);
    }
    thrd_exit(-*(int *)tss_get(sum_key));
}

int main(void) {
    thrd_t threads[2 * PAIRS];
    int total = 0;
    for (int i = 0; i < 2 * PAIRS; i++) thrd_create(&threads[i], i % 2 ? produce : consume, NULL);
    thrd_sleep(&(struct timespec){0, 1000}, NULL);
    for (int i = 0, result; i < 2 * PAIRS; i++) total += thrd_join(threads[i], &result) == thrd_success ? result : 1;
    printf("%d %d %d\n", total, taken, thrd_equal(thrd_current(), threads[0]));
    mtx_lock(&mutex);
    printf("%d %d\n", mtx_trylock(&mutex) == thrd_busy, cnd_timedwait(&has_items, &mutex, &(struct timespec){1, 0}) == thrd_timedout);
}
