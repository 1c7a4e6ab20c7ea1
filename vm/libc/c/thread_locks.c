/* Semaphores, spin locks, locks for readers and writers, and barriers. */
#include <bits/scheduling.h>
#include <errno.h>
#include <semaphore.h>

static int take(int *count, int may_wait, const struct timespec *end, int may_be_cancelled) {
    UNINTERRUPTED;
    while (*count == 0) {
        int error = may_wait ? __svm_wait(count, CLOCK_REALTIME, end, may_be_cancelled) : EBUSY;
        if (error == ECANCELED) end_if_cancelled();
        if (error) return error;
    }
    --*count;
    note_acquire(count);
    return 0;
}

static int give(int *count) {
    UNINTERRUPTED;
    if (*count == SEM_VALUE_MAX) return EOVERFLOW;
    note_release(count);
    ++*count;
    __svm_wake_one(count);
    return 0;
}

static int as_errno(int error) { return error ? fail(error) : 0; }

int sem_init(sem_t *semaphore, int, unsigned value) {
    if (value > SEM_VALUE_MAX) return fail(EINVAL);
    semaphore->__value = (int)value;
    return 0;
}

int sem_destroy(sem_t *) { return 0; }
int sem_getvalue(sem_t *semaphore, int *value) { return *value = semaphore->__value, 0; }
int sem_wait(sem_t *semaphore) { return as_errno(take(&semaphore->__value, 1, NULL, 1)); }
int sem_timedwait(sem_t *semaphore, const struct timespec *end) { return as_errno(take(&semaphore->__value, 1, end, 1)); }
int sem_trywait(sem_t *semaphore) { return take(&semaphore->__value, 0, NULL, 0) ? fail(EAGAIN) : 0; }
int sem_post(sem_t *semaphore) { return as_errno(give(&semaphore->__value)); }

/* With one processor, spinning would only waste the turn. */
int pthread_spin_init(pthread_spinlock_t *lock, int) { return *lock = 1, 0; }
int pthread_spin_destroy(pthread_spinlock_t *) { return 0; }
int pthread_spin_lock(pthread_spinlock_t *lock) { return take(lock, 1, NULL, 0); }
int pthread_spin_trylock(pthread_spinlock_t *lock) { return take(lock, 0, NULL, 0); }
int pthread_spin_unlock(pthread_spinlock_t *lock) { return give(lock); }

int pthread_rwlockattr_init(pthread_rwlockattr_t *how) { return how->__setting = 0; }
int pthread_rwlockattr_destroy(pthread_rwlockattr_t *) { return 0; }
int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *) { return *lock = (pthread_rwlock_t){0, 0}, 0; }
int pthread_rwlock_destroy(pthread_rwlock_t *) { return 0; }

enum access { READING, WRITING };

/* For checked mode, readers and writers each release their own field. So one reader is not ordered after another. */
static int enter(pthread_rwlock_t *lock, enum access access, int may_wait, const struct timespec *end) {
    UNINTERRUPTED;
    while (lock->__writer || (access == WRITING && lock->__readers)) {
        if (!may_wait) return EBUSY;
        if (lock->__writer == pthread_self()) return EDEADLK;
        int error = __svm_wait(lock, CLOCK_REALTIME, end, 0);
        if (error) return error;
    }
    note_acquire(&lock->__writer);
    if (access == READING) {
        lock->__readers++;
    } else {
        note_acquire(&lock->__readers);
        lock->__writer = (unsigned)pthread_self();
    }
    return 0;
}

int pthread_rwlock_rdlock(pthread_rwlock_t *lock) { return enter(lock, READING, 1, NULL); }
int pthread_rwlock_wrlock(pthread_rwlock_t *lock) { return enter(lock, WRITING, 1, NULL); }
int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock) { return enter(lock, READING, 0, NULL); }
int pthread_rwlock_trywrlock(pthread_rwlock_t *lock) { return enter(lock, WRITING, 0, NULL); }
int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *end) { return enter(lock, READING, 1, end); }
int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *end) { return enter(lock, WRITING, 1, end); }

int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    UNINTERRUPTED;
    if (!lock->__writer && !lock->__readers) return EPERM;
    note_release(lock->__writer ? &lock->__writer : &lock->__readers);
    if (lock->__writer) lock->__writer = 0;
    else lock->__readers--;
    if (!lock->__readers) __svm_wake_all(lock);
    return 0;
}

int pthread_barrierattr_init(pthread_barrierattr_t *how) { return how->__setting = 0; }
int pthread_barrierattr_destroy(pthread_barrierattr_t *) { return 0; }

int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *, unsigned count) {
    *barrier = (pthread_barrier_t){count, 0};
    return count ? 0 : EINVAL;
}

int pthread_barrier_destroy(pthread_barrier_t *) { return 0; }

int pthread_barrier_wait(pthread_barrier_t *barrier) {
    UNINTERRUPTED;
    note_release(barrier);
    int is_last = ++barrier->__arrived == barrier->__count;
    if (is_last) {
        barrier->__arrived = 0;
        __svm_wake_all(barrier);
    } else {
        __svm_wait(barrier, 0, NULL, 0);
    }
    note_acquire(barrier);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}
