/* Date and time (C17 7.27). Local time is UTC. */
#ifndef __SVM_TIME_H
#define __SVM_TIME_H

#include <bits/types.h>

typedef long clock_t;
typedef int clockid_t;

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};

#define CLOCKS_PER_SEC ((clock_t)1000000)
#define TIME_UTC 1
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_THREAD_CPUTIME_ID 3

clock_t clock(void);
double difftime(time_t, time_t);
time_t time(time_t *), mktime(struct tm *), timegm(struct tm *);
int timespec_get(struct timespec *, int);
char *asctime(const struct tm *), *asctime_r(const struct tm *__restrict, char *__restrict);
char *ctime(const time_t *), *ctime_r(const time_t *, char *);
struct tm *gmtime(const time_t *), *gmtime_r(const time_t *__restrict, struct tm *__restrict);
struct tm *localtime(const time_t *), *localtime_r(const time_t *__restrict, struct tm *__restrict);
size_t strftime(char *__restrict, size_t, const char *__restrict, const struct tm *__restrict);
int clock_gettime(clockid_t, struct timespec *), nanosleep(const struct timespec *, struct timespec *);
void tzset(void);

#endif
