/* The time of day. */
#ifndef __SVM_SYS_TIME_H
#define __SVM_SYS_TIME_H

#include <sys/select.h>

struct timezone {
    int tz_minuteswest, tz_dsttime;
};

int gettimeofday(struct timeval *__restrict, void *__restrict), utimes(const char *, const struct timeval[2]);

struct itimerval {
    struct timeval it_interval, it_value;
};

#define ITIMER_REAL 0
#define ITIMER_VIRTUAL 1
#define ITIMER_PROF 2

int getitimer(int, struct itimerval *), setitimer(int, const struct itimerval *__restrict, struct itimerval *__restrict);

#define timerisset(time) ((time)->tv_sec || (time)->tv_usec)
#define timerclear(time) ((time)->tv_sec = (time)->tv_usec = 0)
#define timercmp(a, b, IS) ((a)->tv_sec == (b)->tv_sec ? (a)->tv_usec IS (b)->tv_usec : (a)->tv_sec IS (b)->tv_sec)
#define __svm_combine_times(a, OP, b, result) \
    do { \
        long __micros = (a)->tv_usec OP (b)->tv_usec, __carry = (__micros >= 1000000) - (__micros < 0); \
        (result)->tv_sec = (a)->tv_sec OP (b)->tv_sec + __carry; \
        (result)->tv_usec = __micros - 1000000 * __carry; \
    } while (0)
#define timeradd(a, b, result) __svm_combine_times(a, +, b, result)
#define timersub(a, b, result) __svm_combine_times(a, -, b, result)

#endif
