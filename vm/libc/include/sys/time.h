/* The time of day. */
#ifndef __SVM_SYS_TIME_H
#define __SVM_SYS_TIME_H

#include <sys/types.h>

struct timeval {
    time_t tv_sec;
    suseconds_t tv_usec;
};

struct timezone {
    int tz_minuteswest, tz_dsttime;
};

int gettimeofday(struct timeval *__restrict, void *__restrict), utimes(const char *, const struct timeval[2]);

#endif
