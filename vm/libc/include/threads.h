/* Threads (C17 7.26). They take turns on one processor. */
#ifndef __SVM_THREADS_H
#define __SVM_THREADS_H

#include <bits/timespec.h>
#include <time.h>

#if !defined __STDC_VERSION__ || __STDC_VERSION__ <= 201710L
#define thread_local _Thread_local
#endif
#define ONCE_FLAG_INIT 0
#define TSS_DTOR_ITERATIONS 4

typedef unsigned long thrd_t;
typedef int (*thrd_start_t)(void *);
typedef unsigned tss_t;
typedef void (*tss_dtor_t)(void *);
typedef int once_flag;
typedef struct {
    int __words[2];
} mtx_t;
typedef struct {
    int __word;
} cnd_t;

enum { thrd_success, thrd_busy, thrd_error, thrd_nomem, thrd_timedout };
enum { mtx_plain, mtx_recursive, mtx_timed };

int thrd_create(thrd_t *, thrd_start_t, void *), thrd_join(thrd_t, int *), thrd_detach(thrd_t), thrd_equal(thrd_t, thrd_t);
int thrd_sleep(const struct timespec *, struct timespec *);
thrd_t thrd_current(void);
void thrd_exit(int) __attribute__((__noreturn__));
void thrd_yield(void), call_once(once_flag *, void (*)(void));

int mtx_init(mtx_t *, int), mtx_lock(mtx_t *), mtx_trylock(mtx_t *), mtx_unlock(mtx_t *);
int mtx_timedlock(mtx_t *__restrict, const struct timespec *__restrict);
int cnd_init(cnd_t *), cnd_signal(cnd_t *), cnd_broadcast(cnd_t *), cnd_wait(cnd_t *, mtx_t *);
int cnd_timedwait(cnd_t *__restrict, mtx_t *__restrict, const struct timespec *__restrict);
void mtx_destroy(mtx_t *), cnd_destroy(cnd_t *);

int tss_create(tss_t *, tss_dtor_t), tss_set(tss_t, void *);
void *tss_get(tss_t), tss_delete(tss_t);

#endif
