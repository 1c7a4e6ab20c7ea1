/* Date and time (C17 7.27). Local time follows the POSIX rule in TZ. */
#ifndef __SVM_TIME_H
#define __SVM_TIME_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>

#include <bits/features.h>

typedef long clock_t, time_t;

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};

#define CLOCKS_PER_SEC ((clock_t)1000000)

clock_t clock(void);
double difftime(time_t, time_t);
time_t time(time_t *), mktime(struct tm *);
char *asctime(const struct tm *), *ctime(const time_t *);
struct tm *gmtime(const time_t *), *localtime(const time_t *);
size_t strftime(char *__restrict, size_t, const char *__restrict, const struct tm *__restrict);

#ifdef __SVM_C11
#include <bits/timespec.h>
#define TIME_UTC 1
int timespec_get(struct timespec *, int);
#endif

#ifdef __SVM_C23_OR_POSIX
time_t timegm(struct tm *);
struct tm *gmtime_r(const time_t *__restrict, struct tm *__restrict);
struct tm *localtime_r(const time_t *__restrict, struct tm *__restrict);
#endif

#ifdef __SVM_POSIX
#include <bits/types.h>
typedef int clockid_t;

#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_THREAD_CPUTIME_ID 3
#define TIMER_ABSTIME 1

char *asctime_r(const struct tm *__restrict, char *__restrict), *ctime_r(const time_t *, char *);
int clock_gettime(clockid_t, struct timespec *), nanosleep(const struct timespec *, struct timespec *);
int clock_getres(clockid_t, struct timespec *), clock_nanosleep(clockid_t, int, const struct timespec *, struct timespec *);
int clock_settime(clockid_t, const struct timespec *);
void tzset(void);

/* The library writes these three, so their symbols must differ from any variable's of the program. */
extern char *tzname[2] __asm__("__svm_tzname");
#endif

#ifdef __SVM_XOPEN
char *strptime(const char *__restrict, const char *__restrict, struct tm *__restrict);
extern long timezone __asm__("__svm_timezone");
extern int daylight __asm__("__svm_daylight");
#endif

#ifdef __SVM_POSIX
#include <bits/locale_type.h>
size_t strftime_l(char *__restrict, size_t, const char *__restrict, const struct tm *__restrict, locale_t);
#endif

#endif
