/* Clocks and calendars, on top of the host's clock, gmtime and strftime. */
#include <errno.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

enum { BILLION = 1000000000 };

/* Nanoseconds, or -1 if the guest was granted no clock. */
long __svm_now(int monotonic);
int __svm_sleep(long nanoseconds), __svm_gmtime(time_t, struct tm *);

static int read_clock(clockid_t which, struct timespec *now) {
    if (which < CLOCK_REALTIME || which > CLOCK_THREAD_CPUTIME_ID) return errno = EINVAL, -1;
    long nanoseconds = __svm_now(which != CLOCK_REALTIME);
    if (nanoseconds < 0) return -1;
    *now = (struct timespec){nanoseconds / BILLION, nanoseconds % BILLION};
    return 0;
}

int clock_gettime(clockid_t which, struct timespec *now) { return read_clock(which, now); }
int timespec_get(struct timespec *now, int base) { return base == TIME_UTC && !read_clock(CLOCK_REALTIME, now) ? base : 0; }
double difftime(time_t end, time_t start) { return (double)end - (double)start; }

clock_t clock(void) {
    long nanoseconds = __svm_now(1);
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

int nanosleep(const struct timespec *duration, struct timespec *left) {
    (void)left; /* Nothing cuts a sleep short. */
    if (duration->tv_sec < 0 || (unsigned long)duration->tv_nsec >= BILLION) return errno = EINVAL, -1;
    for (time_t second = 0; second < duration->tv_sec; second++)
        if (__svm_sleep(BILLION) != 0) return -1;
    return __svm_sleep(duration->tv_nsec);
}

unsigned sleep(unsigned seconds) { return nanosleep(&(struct timespec){seconds, 0}, NULL) ? seconds : 0; }
int usleep(useconds_t micros) { return nanosleep(&(struct timespec){micros / 1000000, micros % 1000000 * 1000L}, NULL); }

static struct tm shared_fields;
static char shared_text[64];

static struct tm *split(time_t time, struct tm *fields, const char *zone) {
    if (__svm_gmtime(time, fields) != 0) return NULL;
    fields->tm_zone = zone;
    return fields;
}

struct tm *gmtime_r(const time_t *time, struct tm *fields) { return split(*time, fields, "GMT"); }
struct tm *gmtime(const time_t *time) { return split(*time, &shared_fields, "GMT"); }
struct tm *localtime_r(const time_t *time, struct tm *fields) { return split(*time, fields, "UTC"); }
struct tm *localtime(const time_t *time) { return split(*time, &shared_fields, "UTC"); }
void tzset(void) {}

time_t __svm_timegm(const struct tm *);

time_t timegm(struct tm *fields) {
    time_t time = __svm_timegm(fields);
    return split(time, fields, "GMT") ? time : -1;
}

time_t mktime(struct tm *fields) {
    time_t time = __svm_timegm(fields) - (fields->tm_isdst > 0 ? 3600 : 0);
    return split(time, fields, "UTC") ? time : -1;
}

static char *describe(const struct tm *fields, char *text, size_t size) {
    return fields && strftime(text, size, "%c\n", fields) ? text : NULL;
}

char *asctime_r(const struct tm *fields, char *text) { return describe(fields, text, 26); }
char *asctime(const struct tm *fields) { return describe(fields, shared_text, sizeof shared_text); }
char *ctime_r(const time_t *time, char *text) { return asctime_r(localtime_r(time, &(struct tm){0}), text); }
char *ctime(const time_t *time) { return asctime(localtime(time)); }
