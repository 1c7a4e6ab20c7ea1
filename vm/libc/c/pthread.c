/* POSIX threads for one thread. Whatever would wait for another thread reports a deadlock. */
#include <errno.h>
#include <pthread.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

void __svm_note(const char *);
long __svm_now(int monotonic);
int __svm_sleep(long nanoseconds);

static int deadlock(void) {
    __svm_note("the program's only thread would wait for ever, so the wait fails with EDEADLK");
    return EDEADLK;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *data) {
    __svm_note("pthread_create fails: the VM has no threads");
    return EAGAIN;
}

int pthread_join(pthread_t thread, void **result) { return thread == pthread_self() ? EDEADLK : ESRCH; }
int pthread_detach(pthread_t thread) { return thread == pthread_self() ? 0 : ESRCH; }
int pthread_equal(pthread_t a, pthread_t b) { return a == b; }
pthread_t pthread_self(void) { return 1; }
int pthread_attr_init(pthread_attr_t *how) { return how->__setting = 0; }
int pthread_attr_destroy(pthread_attr_t *how) { return 0; }
int pthread_attr_setdetachstate(pthread_attr_t *how, int state) { return how->__setting = state, 0; }
int pthread_attr_setstacksize(pthread_attr_t *how, size_t size) { return 0; }

int pthread_once(pthread_once_t *done, void (*run)(void)) {
    if (!*done) *done = 1, run();
    return 0;
}

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *how) {
    *mutex = (pthread_mutex_t){how ? how->__setting : PTHREAD_MUTEX_DEFAULT, 0};
    return 0;
}

int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    if (mutex->__locks && mutex->__type != PTHREAD_MUTEX_RECURSIVE) return EBUSY;
    mutex->__locks++;
    return 0;
}

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    if (pthread_mutex_trylock(mutex) == 0) return 0;
    return mutex->__type == PTHREAD_MUTEX_ERRORCHECK ? EDEADLK : deadlock();
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) { return mutex->__locks ? (mutex->__locks--, 0) : EPERM; }
int pthread_mutex_destroy(pthread_mutex_t *mutex) { return mutex->__locks ? EBUSY : 0; }
int pthread_mutexattr_init(pthread_mutexattr_t *how) { return how->__setting = PTHREAD_MUTEX_DEFAULT, 0; }
int pthread_mutexattr_destroy(pthread_mutexattr_t *how) { return 0; }

int pthread_mutexattr_settype(pthread_mutexattr_t *how, int type) {
    return (unsigned)type > PTHREAD_MUTEX_ERRORCHECK ? EINVAL : (how->__setting = type, 0);
}

/* A condition variable only remembers its clock. */
int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *how) {
    condition->__setting = how ? how->__setting : CLOCK_REALTIME;
    return 0;
}

int pthread_cond_destroy(pthread_cond_t *condition) { return 0; }
int pthread_cond_signal(pthread_cond_t *condition) { return 0; }
int pthread_cond_broadcast(pthread_cond_t *condition) { return 0; }
int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) { return deadlock(); }

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *end) {
    enum { BILLION = 1000000000 };
    if ((unsigned long)end->tv_nsec >= BILLION) return EINVAL;
    for (;;) {
        long now = __svm_now(condition->__setting != CLOCK_REALTIME);
        if (now < 0 || end->tv_sec < now / BILLION) return ETIMEDOUT;
        long left = end->tv_sec > now / BILLION + 1 ? BILLION : end->tv_sec * BILLION + end->tv_nsec - now;
        if (left <= 0 || __svm_sleep(left) != 0) return ETIMEDOUT;
    }
}

int pthread_condattr_init(pthread_condattr_t *how) { return how->__setting = CLOCK_REALTIME, 0; }
int pthread_condattr_destroy(pthread_condattr_t *how) { return 0; }
int pthread_condattr_setclock(pthread_condattr_t *how, clockid_t clock) { return how->__setting = clock, 0; }

enum { MAX_KEYS = 1024 };
static const void *values[MAX_KEYS];
static char in_use[MAX_KEYS];

int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    for (pthread_key_t unused = 0; unused < MAX_KEYS; unused++)
        if (!in_use[unused]) return in_use[unused] = 1, values[unused] = NULL, *key = unused, 0;
    return EAGAIN;
}

static int exists(pthread_key_t key) { return key < MAX_KEYS && in_use[key]; }

int pthread_key_delete(pthread_key_t key) { return exists(key) ? (in_use[key] = 0) : EINVAL; }
int pthread_setspecific(pthread_key_t key, const void *value) { return exists(key) ? (values[key] = value, 0) : EINVAL; }
void *pthread_getspecific(pthread_key_t key) { return exists(key) ? (void *)values[key] : NULL; }
