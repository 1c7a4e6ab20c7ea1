/* What the files for threads share. No program includes this. */
#ifndef __SVM_BITS_SCHEDULING_H
#define __SVM_BITS_SCHEDULING_H

#include <bits/internal.h>
#include <bits/own.h>
#include <pthread.h>
#include <setjmp.h>

enum { MAX_KEYS = 1024, LOCAL_BUCKETS = 64 };

typedef struct __svm_thread {
    struct __svm_thread *next;
    /* Its number in the VM, and a smaller one that no other living thread has. */
    unsigned number;
    unsigned short seat;
    /* What it waits for, if anything; since when; and until what time on the monotonic clock, or else 0. */
    const void *awaited;
    unsigned long ticket;
    long deadline;
    /* The function that ends it, once it has been cancelled. */
    void (*cancellation)(void);
    int refuses_cancellation, is_detached, has_ended;
    void *(*function)(void *), *argument, *result, *stack;
    struct __svm_cleanup *cleanups;
    jmp_buf end;
    struct local_copy *locals[LOCAL_BUCKETS];
    const void *specifics[MAX_KEYS];
} thread;

/* The list of all threads starts with the main one. */
extern thread __svm_main_thread;

/* The caller holds its turn. This gives 0 once it is woken, or else ETIMEDOUT, EINVAL or, if it may, ECANCELED. */
int __svm_wait(const void *object, clockid_t, const struct timespec *end, int may_be_cancelled);
/* These wake the thread that has waited for the object longest, or all that wait for it. */
void __svm_wake_one(const void *object), __svm_wake_all(const void *object);
void __svm_destroy_specifics(void);

int __svm_thread_wake(unsigned number), __svm_thread_yield(void);
void __svm_thread_acquire(const volatile void *), __svm_thread_release(const volatile void *);

static __inline__ thread *self(void) { return __svm_own.self ? __svm_own.self : &__svm_main_thread; }

/* These two tell checked mode that what came before a release is ordered before what follows a later acquiring. */
static __inline__ void note_acquire(const volatile void *object) {
    if (__svm_own.self) __svm_thread_acquire(object);
}

static __inline__ void note_release(const volatile void *object) {
    if (__svm_own.self) __svm_thread_release(object);
}

static __inline__ void end_if_cancelled(void) {
    if (self()->cancellation && !self()->refuses_cancellation) self()->cancellation();
}

#endif
