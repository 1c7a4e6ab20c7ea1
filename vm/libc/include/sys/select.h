/* Waiting for descriptors. */
#ifndef __SVM_SYS_SELECT_H
#define __SVM_SYS_SELECT_H

#include <sys/types.h>

struct timeval {
    time_t tv_sec;
    suseconds_t tv_usec;
};

#define FD_SETSIZE 1024
typedef struct {
    unsigned long fds_bits[FD_SETSIZE / 64];
} fd_set;

#define FD_ZERO(set) ((void)__builtin_memset(set, 0, sizeof(fd_set)))
#define FD_SET(number, set) ((void)((set)->fds_bits[(number) / 64] |= 1UL << (number) % 64))
#define FD_CLR(number, set) ((void)((set)->fds_bits[(number) / 64] &= ~(1UL << (number) % 64)))
#define FD_ISSET(number, set) ((int)((set)->fds_bits[(number) / 64] >> (number) % 64 & 1))

int select(int, fd_set *__restrict, fd_set *__restrict, fd_set *__restrict, struct timeval *__restrict);

#endif
