/* Semaphores without names. */
#ifndef __SVM_SEMAPHORE_H
#define __SVM_SEMAPHORE_H

#include <bits/timespec.h>

typedef struct {
    int __value;
} sem_t;

#define SEM_FAILED ((sem_t *)0)
#define SEM_VALUE_MAX 2147483647

int sem_init(sem_t *, int, unsigned), sem_destroy(sem_t *), sem_getvalue(sem_t *__restrict, int *__restrict);
sem_t *sem_open(const char *, int, ...);
int sem_close(sem_t *), sem_unlink(const char *);
int sem_wait(sem_t *), sem_trywait(sem_t *), sem_timedwait(sem_t *__restrict, const struct timespec *__restrict), sem_post(sem_t *);

#endif
