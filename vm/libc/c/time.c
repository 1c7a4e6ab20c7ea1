/* Clocks, and the calendar in UTC. */
#include <errno.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

enum { BILLION = 1000000000 };

/* Nanoseconds, or -1 if the guest was granted no clock. */
long __svm_now(int monotonic);
int __svm_sleep(long nanoseconds), __svm_gmtime(time_t, struct tm *);
time_t __svm_timegm(const struct tm *);
size_t __svm_strftime(char *, size_t, const char *, const struct tm *, time_t);

/* The processor's time is the time that has passed, less this. */
static long nanoseconds_asleep;

static long nanoseconds_on(clockid_t which) {
    long nanoseconds = __svm_now(which != CLOCK_REALTIME);
    if (which < CLOCK_PROCESS_CPUTIME_ID || nanoseconds < 0) return nanoseconds;
    /* A restored guest has a new clock, on which it has not slept. */
    if (nanoseconds < nanoseconds_asleep) nanoseconds_asleep = 0;
    return nanoseconds - nanoseconds_asleep;
}

static int read_clock(clockid_t which, struct timespec *now) {
    if (which < CLOCK_REALTIME || which > CLOCK_THREAD_CPUTIME_ID) return errno = EINVAL, -1;
    long nanoseconds = nanoseconds_on(which);
    if (nanoseconds < 0) return -1;
    *now = (struct timespec){nanoseconds / BILLION, nanoseconds % BILLION};
    return 0;
}

int clock_gettime(clockid_t which, struct timespec *now) { return read_clock(which, now); }
int timespec_get(struct timespec *now, int base) { return base == TIME_UTC && !read_clock(CLOCK_REALTIME, now) ? base : 0; }
double difftime(time_t end, time_t start) { return (double)end - (double)start; }

clock_t clock(void) {
    long nanoseconds = nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
    return nanoseconds < 0 ? -1 : nanoseconds / (BILLION / CLOCKS_PER_SEC);
}

time_t time(time_t *result) {
    struct timespec now = {-1, 0};
    read_clock(CLOCK_REALTIME, &now);
    if (result) *result = now.tv_sec;
    return now.tv_sec;
}

int gettimeofday(struct timeval *result, void *zone) {
    struct timespec now;
    if (read_clock(CLOCK_REALTIME, &now) != 0) return -1;
    if (result) *result = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    if (zone) *(struct timezone *)zone = (struct timezone){0, 0};
    return 0;
}

static int sleep_for(time_t seconds, long nanoseconds) {
    if (seconds < 0 || (unsigned long)nanoseconds >= BILLION) return errno = EINVAL, -1;
    long start = __svm_now(1);
    for (time_t second = 0; second < seconds; second++)
        if (__svm_sleep(BILLION) != 0) return -1;
    if (__svm_sleep(nanoseconds) != 0) return -1;
    long end = __svm_now(1);
    if (end > start) nanoseconds_asleep += end - start;
    return 0;
}

int nanosleep(const struct timespec *duration, struct timespec *left) {
    (void)left; /* Nothing cuts a sleep short. */
    return sleep_for(duration->tv_sec, duration->tv_nsec);
}

int clock_getres(clockid_t which, struct timespec *resolution) {
    if (which < CLOCK_REALTIME || which > CLOCK_THREAD_CPUTIME_ID) return errno = EINVAL, -1;
    if (resolution) *resolution = (struct timespec){0, 1};
    return 0;
}

int clock_nanosleep(clockid_t which, int flags, const struct timespec *time, struct timespec *) {
    struct timespec start = {0, 0};
    if ((which != CLOCK_REALTIME && which != CLOCK_MONOTONIC) || time->tv_sec < 0) return EINVAL;
    if ((unsigned long)time->tv_nsec >= BILLION) return EINVAL;
    if (flags & TIMER_ABSTIME && read_clock(which, &start) != 0) return errno;
    int borrow = time->tv_nsec < start.tv_nsec;
    time_t seconds = time->tv_sec - start.tv_sec - borrow;
    return seconds >= 0 && sleep_for(seconds, time->tv_nsec - start.tv_nsec + borrow * BILLION) ? errno : 0;
}

unsigned sleep(unsigned seconds) { return sleep_for(seconds, 0) ? seconds : 0; }
int usleep(useconds_t micros) { return sleep_for(micros / 1000000, micros % 1000000 * 1000L); }

/* Both gmtime and localtime give this. */
struct tm __svm_shared_fields;

static struct tm *split(time_t time, struct tm *fields) {
    if (__svm_gmtime(time, fields) != 0) return NULL;
    fields->tm_zone = "GMT";
    return fields;
}

struct tm *gmtime_r(const time_t *time, struct tm *fields) { return split(*time, fields); }
struct tm *gmtime(const time_t *time) { return split(*time, &__svm_shared_fields); }

time_t timegm(struct tm *fields) {
    time_t time = __svm_timegm(fields);
    return split(time, fields) ? time : -1;
}

static char *describe(const struct tm *fields, char *text, size_t size) {
    return fields && __svm_strftime(text, size, "%c\n", fields, 0) ? text : NULL;
}

char *asctime_r(const struct tm *fields, char *text) { return describe(fields, text, 26); }

char *asctime(const struct tm *fields) {
    static char text[64];
    return describe(fields, text, sizeof text);
}
