/* Waiting and waking, on which all the locks are built. */
#include <bits/scheduling.h>
#include <errno.h>

enum { BILLION = 1000000000 };
/* A wait of more than a century is cut to that. */
#define LONGEST_WAIT (100L * 365 * 24 * 3600)

long __svm_now(int monotonic);
int __svm_sleep_all(long nanoseconds);
void __svm_thread_block(void);

thread __svm_main_thread;
/* No fewer than the threads that wait. */
static unsigned waiting;

/* The main thread's record stays zero, so that it takes no room in the module. */
static unsigned number_of(const thread *one) { return one->number ? one->number : 1; }

pthread_t pthread_self(void) { return number_of(self()); }
int pthread_equal(pthread_t a, pthread_t b) { return a == b; }

int sched_yield(void) {
    __svm_thread_yield();
    return 0;
}

/* Of the threads that wait for a time, only this one watches the clock. */
static thread *first_due(void) {
    thread *first = NULL;
    for (thread *each = &__svm_main_thread; each; each = each->next) {
        if (!each->awaited || !each->deadline || (first && first->deadline <= each->deadline)) continue;
        first = each;
    }
    return first;
}

/* Without a clock, time stands still at zero. */
static long now_on(clockid_t clock) {
    int error = errno;
    long now = __svm_now(clock != CLOCK_REALTIME);
    errno = error;
    return now < 0 ? 0 : now;
}

static long deadline_for(clockid_t clock, const struct timespec *end) {
    long now = now_on(clock), seconds = end->tv_sec < 0 ? -1 : end->tv_sec - now / BILLION;
    long left = (seconds < LONGEST_WAIT ? seconds : LONGEST_WAIT) * BILLION + end->tv_nsec - now % BILLION;
    return (clock == CLOCK_REALTIME ? now_on(CLOCK_MONOTONIC) : now) + (left > 0 ? left : 1);
}

/* Lets others run, or else sleeps. It says whether the time is up, as it also is if it cannot be waited for. */
static int watch_clock(long deadline) {
    long left = deadline - now_on(CLOCK_MONOTONIC);
    return left <= 0 || (!__svm_thread_yield() && __svm_sleep_all(left) != 0);
}

/* A thread that a trap has ended is still on the list, and is passed over. */
static void pass_on_the_watch(void) {
    for (thread *next; (next = first_due()) && !__svm_thread_wake(number_of(next));) next->awaited = NULL;
}

int __svm_wait(const void *object, clockid_t clock, const struct timespec *end, int may_be_cancelled) {
    static unsigned long last_ticket;
    thread *me = self();
    int result = 0;
    if (end && (unsigned long)end->tv_nsec >= BILLION) return EINVAL;
    me->deadline = end ? deadline_for(clock, end) : 0;
    me->awaited = object;
    me->ticket = ++last_ticket;
    waiting++;
    if (end) pass_on_the_watch();
    while (me->awaited && result == 0) {
        if (may_be_cancelled && me->cancellation && !me->refuses_cancellation) result = ECANCELED;
        else if (!end || first_due() != me) __svm_thread_block();
        else if (watch_clock(me->deadline)) result = ETIMEDOUT;
    }
    me->awaited = NULL;
    waiting--;
    if (end) pass_on_the_watch();
    return result;
}

static int wake(thread *sleeper) {
    sleeper->awaited = NULL;
    return __svm_thread_wake(number_of(sleeper));
}

void __svm_wake_one(const void *object) {
    while (waiting) {
        thread *first = NULL;
        for (thread *each = &__svm_main_thread; each; each = each->next)
            if (each->awaited == object && (!first || each->ticket < first->ticket)) first = each;
        if (!first || wake(first)) return;
    }
}

void __svm_wake_all(const void *object) {
    for (thread *each = &__svm_main_thread; waiting && each; each = each->next)
        if (each->awaited == object) wake(each);
}
