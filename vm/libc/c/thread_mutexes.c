/* Mutexes, condition variables and pthread_once. */
#include <bits/scheduling.h>
#include <errno.h>

int pthread_mutexattr_init(pthread_mutexattr_t *how) { return how->__setting = PTHREAD_MUTEX_DEFAULT, 0; }
int pthread_mutexattr_destroy(pthread_mutexattr_t *) { return 0; }
int pthread_mutexattr_gettype(const pthread_mutexattr_t *how, int *type) { return *type = how->__setting, 0; }

int pthread_mutexattr_settype(pthread_mutexattr_t *how, int type) {
    if ((unsigned)type > PTHREAD_MUTEX_ERRORCHECK) return EINVAL;
    how->__setting = type;
    return 0;
}

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *how) {
    *mutex = (pthread_mutex_t){how ? how->__setting : PTHREAD_MUTEX_DEFAULT, 0, 0};
    return 0;
}

int pthread_mutex_destroy(pthread_mutex_t *mutex) { return mutex->__locks ? EBUSY : 0; }

static int is_mine(const pthread_mutex_t *mutex) { return mutex->__locks && mutex->__owner == self()->seat; }

static int try_lock(pthread_mutex_t *mutex) {
    if (mutex->__locks && !(mutex->__type == PTHREAD_MUTEX_RECURSIVE && is_mine(mutex))) return EBUSY;
    mutex->__locks++;
    mutex->__owner = self()->seat;
    note_acquire(mutex);
    return 0;
}

static int lock(pthread_mutex_t *mutex, const struct timespec *end) {
    UNINTERRUPTED;
    while (try_lock(mutex) != 0) {
        if (mutex->__type == PTHREAD_MUTEX_ERRORCHECK && is_mine(mutex)) return EDEADLK;
        int error = __svm_wait(mutex, CLOCK_REALTIME, end, 0);
        if (error) return error;
    }
    return 0;
}

static int unlock(pthread_mutex_t *mutex) {
    UNINTERRUPTED;
    if (mutex->__type == PTHREAD_MUTEX_NORMAL ? !mutex->__locks : !is_mine(mutex)) return EPERM;
    note_release(mutex);
    if (--mutex->__locks == 0) __svm_wake_one(mutex);
    return 0;
}

int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    UNINTERRUPTED;
    return try_lock(mutex);
}

int pthread_mutex_lock(pthread_mutex_t *mutex) { return lock(mutex, NULL); }
int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *end) { return lock(mutex, end); }
int pthread_mutex_unlock(pthread_mutex_t *mutex) { return unlock(mutex); }

int pthread_condattr_init(pthread_condattr_t *how) { return how->__setting = CLOCK_REALTIME, 0; }
int pthread_condattr_destroy(pthread_condattr_t *) { return 0; }
int pthread_condattr_getclock(const pthread_condattr_t *how, clockid_t *clock) { return *clock = how->__setting, 0; }

int pthread_condattr_setclock(pthread_condattr_t *how, clockid_t clock) {
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) return EINVAL;
    how->__setting = clock;
    return 0;
}

/* A condition variable only remembers its clock. */
int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *how) {
    condition->__setting = how ? how->__setting : CLOCK_REALTIME;
    return 0;
}

int pthread_cond_destroy(pthread_cond_t *) { return 0; }

int pthread_cond_signal(pthread_cond_t *condition) {
    UNINTERRUPTED;
    __svm_wake_one(condition);
    return 0;
}

int pthread_cond_broadcast(pthread_cond_t *condition) {
    UNINTERRUPTED;
    __svm_wake_all(condition);
    return 0;
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *end) {
    UNINTERRUPTED;
    int error = unlock(mutex);
    if (error) return error;
    error = __svm_wait(condition, condition->__setting, end, 1);
    lock(mutex, NULL);
    if (error == ECANCELED) end_if_cancelled();
    return error;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) { return pthread_cond_timedwait(condition, mutex, NULL); }

enum { NOT_BEGUN, DONE, UNDER_WAY };

/* Says whether the caller is the one that must run the function. */
static int claim(pthread_once_t *state) {
    UNINTERRUPTED;
    while (*state == UNDER_WAY) __svm_wait(state, 0, NULL, 0);
    note_acquire(state);
    if (*state == DONE) return 0;
    *state = UNDER_WAY;
    return 1;
}

static void settle(pthread_once_t *state, int outcome) {
    UNINTERRUPTED;
    note_release(state);
    *state = outcome;
    __svm_wake_all(state);
}

static void give_up(void *state) { settle(state, NOT_BEGUN); }

int pthread_once(pthread_once_t *state, void (*run)(void)) {
    if (!claim(state)) return 0;
    pthread_cleanup_push(give_up, state);
    run();
    pthread_cleanup_pop(0);
    settle(state, DONE);
    return 0;
}
