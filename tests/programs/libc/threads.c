// flags: -pthread
/* POSIX threads: locks of each kind, what each thread has of its own, and the ways in which one ends. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHOW(expression) printf("%s = %ld\n", #expression, (long)(expression))

enum { THREADS = 4, ROUNDS = 300 };

static pthread_t start(void *(*function)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, argument) != 0) abort();
    return thread;
}

static long finish(pthread_t thread) {
    void *result;
    if (pthread_join(thread, &result) != 0) abort();
    return (long)result;
}

static long run_all(void *(*function)(void *)) {
    pthread_t threads[THREADS];
    long sum = 0;
    for (long i = 0; i < THREADS; i++) threads[i] = start(function, (void *)i);
    for (int i = 0; i < THREADS; i++) sum += finish(threads[i]);
    return sum;
}

/* The thread gives up its turn between the read and the write, so only a lock keeps the count right. */
static void add_slowly(long *count) {
    long before = *count;
    sched_yield();
    *count = before + 1;
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_spinlock_t spin;
static pthread_barrier_t barrier;
static sem_t semaphore;
static long counts[5];
static atomic_long atomic_count;
static _Atomic struct wide { long a, b, c; } wide;
static char bytes[THREADS];

static void initialize(void) { add_slowly(&counts[4]); }

static void *count(void *number) {
    long serial = 0;
    pthread_once(&once, initialize);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&mutex), add_slowly(&counts[0]), pthread_mutex_unlock(&mutex);
        pthread_spin_lock(&spin), add_slowly(&counts[1]), pthread_spin_unlock(&spin);
        sem_wait(&semaphore), add_slowly(&counts[2]), sem_post(&semaphore);
        pthread_rwlock_wrlock(&shared), add_slowly(&counts[3]), pthread_rwlock_unlock(&shared);
        pthread_rwlock_rdlock(&shared), atomic_count += counts[3] > 0 && counts[4] == 1, pthread_rwlock_unlock(&shared);
        struct wide old = wide;
        while (!atomic_compare_exchange_weak(&wide, &old, ((struct wide){old.a + 1, old.b + 2, old.c + 3}))) {}
    }
    for (int round = 0; round < 5; round++) {
        bytes[(long)number] = (char)round;
        serial += pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD;
        if (bytes[((long)number + 1) % THREADS] != round) abort();
        pthread_barrier_wait(&barrier);
    }
    return (void *)serial;
}

static _Thread_local int own = 5, zeroed[100];
static _Thread_local _Alignas(64) const char *word = "first";
static pthread_key_t key;
static atomic_int destroyed;

static void destroy(void *block) {
    destroyed += *(int *)block;
    free(block);
}

static void *use_own(void *number) {
    int *block = malloc(sizeof *block), mine = (int)(long)number;
    *block = 10;
    pthread_setspecific(key, block);
    own += mine, zeroed[99] += mine, errno = mine;
    sigset_t mask;
    sigfillset(&mask);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    pthread_barrier_wait(&barrier);
    int is_right = own == 5 + mine && zeroed[99] == mine && errno == mine && pthread_getspecific(key) == block;
    return (void *)(long)(is_right && strcmp(word, "first") == 0 && (size_t)&word % 64 == 0);
}

static void *write_through(void *pointer) { return *(int *)pointer = 77, (void *)(long)own; }

static atomic_int flag;
static int message;

static void *publish(void *unused) {
    usleep(2000);
    message = 42;
    flag = 1;
    return NULL;
}

static void say(void *text) { puts(text); }
static void unlock(void *lock) { SHOW(pthread_mutex_unlock(lock)); }

static void *leave_early(void *result) {
    pthread_cleanup_push(say, "outer");
    pthread_cleanup_push(say, "not run");
    pthread_cleanup_pop(0);
    pthread_cleanup_push(say, "inner");
    pthread_exit(result);
    pthread_cleanup_pop(0);
    pthread_cleanup_pop(0);
}

static void *wait_for_ever(void *unused) {
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(unlock, &mutex);
    for (;;) pthread_cond_wait(&changed, &mutex);
    pthread_cleanup_pop(0);
}

static void *sleep_for_ever(void *unused) {
    for (;;) sleep(100);
}

static struct timespec soon(void) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + 2000000) / 1000000000;
    end.tv_nsec = (end.tv_nsec + 2000000) % 1000000000;
    return end;
}

static void *meddle(void *lock) {
    struct timespec end = soon();
    SHOW(pthread_mutex_trylock(lock));
    SHOW(pthread_mutex_timedlock(lock, &end));
    SHOW(pthread_mutex_unlock(lock));
    return NULL;
}

static void *post(void *unused) { return sem_post(&semaphore), NULL; }

static void *outlive(void *main_thread) {
    SHOW(finish((pthread_t)main_thread));
    return NULL;
}

int main(void) {
    pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
    pthread_barrier_init(&barrier, NULL, THREADS);
    sem_init(&semaphore, 0, 1);
    SHOW(run_all(count));
    struct wide total = wide;
    printf("%ld %ld %ld %ld %ld %ld %ld\n", counts[0], counts[1], counts[2], counts[3], counts[4], (long)atomic_count, total.c);

    pthread_key_create(&key, destroy);
    own = 6, word = "changed";
    SHOW(run_all(use_own));
    SHOW(destroyed);
    SHOW(finish(start(write_through, &own)));
    SHOW(own);
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    SHOW(sigismember(&mask, SIGINT));

    pthread_t thread = start(publish, NULL);
    while (!flag) {}
    SHOW(message);
    finish(thread);

    SHOW(finish(start(leave_early, (void *)9)));
    thread = start(wait_for_ever, NULL);
    pthread_cancel(thread);
    SHOW(finish(thread) == (long)PTHREAD_CANCELED);
    thread = start(sleep_for_ever, NULL);
    usleep(1000);
    pthread_cancel(thread);
    SHOW(finish(thread) == (long)PTHREAD_CANCELED);
    SHOW(pthread_join(pthread_self(), NULL));

    for (int type = PTHREAD_MUTEX_RECURSIVE; type <= PTHREAD_MUTEX_ERRORCHECK; type++) {
        pthread_mutexattr_t how;
        pthread_mutex_t lock;
        pthread_mutexattr_init(&how);
        pthread_mutexattr_settype(&how, type);
        pthread_mutex_init(&lock, &how);
        pthread_mutex_lock(&lock);
        SHOW(pthread_mutex_lock(&lock));
        finish(start(meddle, &lock));
    }
    struct timespec end = soon();
    pthread_mutex_lock(&mutex);
    SHOW(pthread_cond_timedwait(&changed, &mutex, &end));
    sem_wait(&semaphore);
    SHOW(sem_trywait(&semaphore) == -1 && errno == EAGAIN);
    SHOW(sem_timedwait(&semaphore, &end) == -1 && errno == ETIMEDOUT);

    /* More than can exist at once, so each must be cleared away. */
    pthread_attr_t how;
    pthread_attr_init(&how);
    pthread_attr_setdetachstate(&how, PTHREAD_CREATE_DETACHED);
    for (int i = 0; i < 1100; i++) {
        if (pthread_create(&thread, &how, post, NULL) != 0) abort();
        sem_wait(&semaphore);
    }

    start(outlive, (void *)pthread_self());
    pthread_exit((void *)3);
}
