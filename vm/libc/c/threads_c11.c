/* The threads of C, which are those of POSIX under other names. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>

struct start {
    thrd_start_t function;
    void *argument;
};

static int outcome(int error) {
    if (error == 0) return thrd_success;
    if (error == EBUSY) return thrd_busy;
    return error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

static void *begin(void *block) {
    struct start start = *(struct start *)block;
    free(block);
    return (void *)(long)start.function(start.argument);
}

int thrd_create(thrd_t *result, thrd_start_t function, void *argument) {
    struct start *start = malloc(sizeof *start);
    if (!start) return thrd_nomem;
    *start = (struct start){function, argument};
    int error = pthread_create(result, NULL, begin, start);
    if (error) free(start);
    return outcome(error);
}

int thrd_join(thrd_t other, int *result) {
    void *word;
    int error = pthread_join(other, &word);
    if (result && !error) *result = (int)(long)word;
    return outcome(error);
}

int thrd_detach(thrd_t other) { return outcome(pthread_detach(other)); }
int thrd_equal(thrd_t a, thrd_t b) { return a == b; }
int thrd_sleep(const struct timespec *duration, struct timespec *left) { return nanosleep(duration, left) ? -2 : 0; }
thrd_t thrd_current(void) { return pthread_self(); }
void thrd_exit(int result) { pthread_exit((void *)(long)result); }
void thrd_yield(void) { sched_yield(); }
void call_once(once_flag *flag, void (*run)(void)) { pthread_once(flag, run); }

int mtx_init(mtx_t *mutex, int type) {
    pthread_mutexattr_t how = {type & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE : PTHREAD_MUTEX_NORMAL};
    return outcome(pthread_mutex_init((void *)mutex, &how));
}

int mtx_lock(mtx_t *mutex) { return outcome(pthread_mutex_lock((void *)mutex)); }
int mtx_trylock(mtx_t *mutex) { return outcome(pthread_mutex_trylock((void *)mutex)); }
int mtx_timedlock(mtx_t *mutex, const struct timespec *end) { return outcome(pthread_mutex_timedlock((void *)mutex, end)); }
int mtx_unlock(mtx_t *mutex) { return outcome(pthread_mutex_unlock((void *)mutex)); }
void mtx_destroy(mtx_t *) {}

int cnd_init(cnd_t *condition) { return outcome(pthread_cond_init((void *)condition, NULL)); }
int cnd_signal(cnd_t *condition) { return outcome(pthread_cond_signal((void *)condition)); }
int cnd_broadcast(cnd_t *condition) { return outcome(pthread_cond_broadcast((void *)condition)); }
int cnd_wait(cnd_t *condition, mtx_t *mutex) { return outcome(pthread_cond_wait((void *)condition, (void *)mutex)); }
void cnd_destroy(cnd_t *) {}

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *end) {
    return outcome(pthread_cond_timedwait((void *)condition, (void *)mutex, end));
}

int tss_create(tss_t *key, tss_dtor_t destructor) { return outcome(pthread_key_create(key, destructor)); }
int tss_set(tss_t key, void *value) { return outcome(pthread_setspecific(key, value)); }
void *tss_get(tss_t key) { return pthread_getspecific(key); }
void tss_delete(tss_t key) { pthread_key_delete(key); }
