/* Starting and ending threads. This file also wraps the host's functions that must mind other threads. */
#include <bits/scheduling.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned __svm_thread_start(void (*)(thread *), thread *, void *stack, size_t size);
void __svm_thread_private(void *, size_t), *__svm_thread_new_stack(size_t), __svm_thread_free_stack(void *);
size_t __svm_thread_stack_size(unsigned wanted);
long __svm_now(int monotonic);
int __svm_sleep_all(long nanoseconds);

/* Only the variables whose address is taken lie on the stack, so it can be smaller than a native one. */
enum { DEFAULT_STACK_SIZE = 2 << 20, LARGEST_STACK_SIZE = 1 << 30, MAX_SEATS = 1 << 16, BILLION = 1000000000 };

/* A thread's copy of a thread-local variable. */
struct local_copy {
    struct local_copy *next;
    const char *variable;
    char *copy;
};

/* The threads that have not ended, apart from the main one. */
static unsigned others;

/* The attributes are the size of the stack, or 0 for the default, with this bit for a detached thread. */
enum { DETACHED = 1 };

int pthread_attr_init(pthread_attr_t *how) { return how->__setting = 0; }
int pthread_attr_destroy(pthread_attr_t *) { return 0; }
int pthread_attr_getdetachstate(const pthread_attr_t *how, int *state) { return *state = how->__setting & DETACHED, 0; }

int pthread_attr_setdetachstate(pthread_attr_t *how, int state) {
    if (state != PTHREAD_CREATE_JOINABLE && state != PTHREAD_CREATE_DETACHED) return EINVAL;
    how->__setting = (how->__setting & ~DETACHED) | state;
    return 0;
}

int pthread_attr_setstacksize(pthread_attr_t *how, size_t size) {
    if (size < PTHREAD_STACK_MIN || size > LARGEST_STACK_SIZE) return EINVAL;
    how->__setting = (how->__setting & DETACHED) | (int)((size + 1) & ~DETACHED);
    return 0;
}

int pthread_attr_getstacksize(const pthread_attr_t *how, size_t *size) {
    *size = how->__setting > DETACHED ? how->__setting & ~DETACHED : DEFAULT_STACK_SIZE;
    return 0;
}

/* The compiler makes each use of a thread-local variable a call of this. */
void *__svm_thread_local(char *address, const char *variable, const void *first_value, size_t size, size_t alignment) {
    thread *me = self();
    if (me == &__svm_main_thread) return address;
    struct local_copy **bucket = &me->locals[(unsigned)(size_t)variable / 4 % LOCAL_BUCKETS], *local = *bucket;
    while (local && local->variable != variable) local = local->next;
    if (!local) {
        char *copy = aligned_alloc(alignment, size);
        local = malloc(sizeof *local);
        if (!local || !copy) {
            __svm_note("the memory limit leaves no room for a thread-local variable");
            __builtin_trap();
        }
        *local = (struct local_copy){*bucket, variable, first_value ? memcpy(copy, first_value, size) : memset(copy, 0, size)};
        *bucket = local;
    }
    return local->copy + (address - variable);
}

static void free_locals(thread *ended) {
    for (int i = 0; i < LOCAL_BUCKETS; i++) {
        for (struct local_copy *local; (local = ended->locals[i]); free(local)) {
            ended->locals[i] = local->next;
            free(local->copy);
        }
    }
}

/* Frees the stacks of the threads that have ended, and the rest of those that nobody will join. The main thread's
   record is not freed. */
static void tidy_up(void) {
    for (thread *before = &__svm_main_thread, *each; (each = before->next);) {
        if (each->has_ended) {
            __svm_thread_free_stack(each->stack);
            each->stack = NULL;
        }
        if (each->has_ended && each->is_detached) {
            before->next = each->next;
            free(each);
        } else {
            before = each;
        }
    }
}

static void announce_end(thread *me) {
    note_release(me);
    note_release(&others);
    me->has_ended = 1;
    __svm_wake_all(me);
}

/* A thread begins with its maker's hold on the turn. It ends with a hold too, so that nobody frees its stack early. */
static void run(thread *me) {
    __svm_own.self = me;
    __svm_own.locale = NULL;
    errno = 0;
    note_acquire(me);
    __svm_own.holds = 0;
    if (setjmp(me->end) == 0) me->result = me->function(me->argument);
    me->refuses_cancellation = 1;
    __svm_destroy_specifics();
    free_locals(me);
    hold_turn();
    announce_end(me);
    if (--others == 0) __svm_wake_all(&others);
}

/* The list is in order of seats, and the thread takes the first that is free. */
static int seat(thread *new) {
    thread *before = &__svm_main_thread;
    while (before->next && before->next->seat == before->seat + 1) before = before->next;
    if (before->seat + 1 == MAX_SEATS) return 0;
    new->seat = before->seat + 1;
    new->next = before->next;
    before->next = new;
    return 1;
}

int pthread_create(pthread_t *result, const pthread_attr_t *how, void *(*function)(void *), void *argument) {
    size_t size = DEFAULT_STACK_SIZE;
    if (how) pthread_attr_getstacksize(how, &size);
    size = __svm_thread_stack_size((unsigned)size);
    thread *new = calloc(1, sizeof *new);
    UNINTERRUPTED;
    if (!__svm_own.self) {
        __svm_own.self = &__svm_main_thread;
        __svm_thread_private(&__svm_own, sizeof __svm_own);
        __svm_thread_private(&errno, sizeof errno);
    }
    tidy_up();
    if (!new || !seat(new)) return free(new), EAGAIN;
    new->function = function;
    new->argument = argument;
    new->is_detached = how && how->__setting & DETACHED;
    new->stack = __svm_thread_new_stack(size);
    note_release(new);
    new->number = new->stack ? __svm_thread_start(run, new, new->stack, size) : 0;
    if (new->number == 0) {
        new->has_ended = new->is_detached = 1;
        return EAGAIN;
    }
    others++;
    *result = new->number;
    return 0;
}

static thread *find(pthread_t number) {
    thread *found = &__svm_main_thread;
    while (number != 1 && found && found->number != number) found = found->next;
    return number ? found : NULL;
}

int pthread_join(pthread_t number, void **result) {
    UNINTERRUPTED;
    if (number == pthread_self()) return EDEADLK;
    /* Another thread may join or detach it meanwhile, so it is looked up again after each wait. */
    for (thread *other; (other = find(number));) {
        if (other->is_detached) return EINVAL;
        if (other->has_ended) {
            note_acquire(other);
            if (result) *result = other->result;
            other->is_detached = 1;
            tidy_up();
            return 0;
        }
        if (__svm_wait(other, 0, NULL, 1) == ECANCELED) end_if_cancelled();
    }
    return ESRCH;
}

int pthread_detach(pthread_t number) {
    UNINTERRUPTED;
    thread *other = find(number);
    if (!other) return ESRCH;
    if (other->is_detached) return EINVAL;
    other->is_detached = 1;
    return 0;
}

void pthread_exit(void *result) {
    thread *me = self();
    __svm_own.holds = 0;
    me->refuses_cancellation = 1;
    me->result = result;
    while (me->cleanups) __svm_pop_cleanup(1);
    if (me != &__svm_main_thread) longjmp(me->end, 1);
    /* The program goes on until its last thread has ended. */
    __svm_destroy_specifics();
    hold_turn();
    announce_end(me);
    while (others > 0) __svm_wait(&others, 0, NULL, 0);
    note_acquire(&others);
    __svm_own.holds = 0;
    exit(0);
}

static void end_as_cancelled(void) { pthread_exit(PTHREAD_CANCELED); }

int pthread_cancel(pthread_t number) {
    UNINTERRUPTED;
    thread *other = find(number);
    if (!other) return ESRCH;
    other->cancellation = end_as_cancelled;
    __svm_thread_wake((unsigned)number);
    return 0;
}

void pthread_testcancel(void) { end_if_cancelled(); }

int pthread_setcancelstate(int state, int *before) {
    if (state != PTHREAD_CANCEL_ENABLE && state != PTHREAD_CANCEL_DISABLE) return EINVAL;
    if (before) *before = self()->refuses_cancellation;
    self()->refuses_cancellation = state;
    return 0;
}

int pthread_setcanceltype(int type, int *before) {
    if (before) *before = PTHREAD_CANCEL_DEFERRED;
    if (type == PTHREAD_CANCEL_DEFERRED) return 0;
    __svm_note("a thread can only be cancelled where it waits, sleeps or calls pthread_testcancel");
    return ENOTSUP;
}

int pthread_kill(pthread_t number, int signal) {
    UNINTERRUPTED;
    if (!find(number)) return ESRCH;
    if (signal == 0) return 0;
    if (number == pthread_self()) return raise(signal) ? errno : 0;
    __svm_note("pthread_kill fails: a thread can only send a signal to itself");
    return ENOSYS;
}

/* There is no fork, so the handlers never need to run. */
int pthread_atfork(void (*)(void), void (*)(void), void (*)(void)) { return 0; }

int __svm_sleep(long nanoseconds) {
    UNINTERRUPTED;
    /* This first sleep of no length finds out whether the program may sleep. */
    if (__svm_sleep_all(0) != 0) return -1;
    long end = __svm_now(1) + nanoseconds;
    __svm_wait(&end, CLOCK_MONOTONIC, &(struct timespec){end / BILLION, end % BILLION}, 1);
    end_if_cancelled();
    return 0;
}

/* The host's functions on streams know nothing of these locks, so the owner of one also keeps its turn. */
enum { MAX_STREAMS = 256 };
static pthread_mutex_t stream_locks[MAX_STREAMS];

static pthread_mutex_t *lock_of(FILE *file) {
    pthread_mutex_t *lock = &stream_locks[(size_t)file % MAX_STREAMS];
    lock->__type = PTHREAD_MUTEX_RECURSIVE;
    return lock;
}

void flockfile(FILE *file) {
    hold_turn();
    pthread_mutex_lock(lock_of(file));
}

void funlockfile(FILE *file) {
    if (pthread_mutex_unlock(lock_of(file)) == 0) release_turn(NULL);
}
