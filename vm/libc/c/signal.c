/* Signals, which a guest can only send to itself, and abnormal ends. */
/* Without this, <signal.h> would give `signal` the symbol of `__svm_signal`. */
#define __STRICT_ANSI__ 1
#define _POSIX_C_SOURCE 200809L
#include <bits/own.h>
#include <errno.h>
#include <signal.h>

_Noreturn void __svm_die(int signal);
void __svm_signal_action(int signal, int action), __svm_note(const char *);

enum { ACTION_DEFAULT, ACTION_IGNORE, ACTION_HANDLE };
enum { OWN_PROCESS = 1 };
#define ONLY(number) (1u << (number))
#define UNSTOPPABLE (ONLY(SIGKILL) | ONLY(SIGSTOP))
#define IGNORED_BY_DEFAULT (ONLY(SIGCHLD) | ONLY(SIGCONT) | ONLY(SIGURG) | ONLY(SIGWINCH))

static struct sigaction actions[NSIG];
static sigset_t pending;
#define blocked __svm_own.blocked_signals

static int refuse(void) {
    errno = EINVAL;
    return -1;
}

static int is_signal(int number) { return number > 0 && number < NSIG; }

/* The host needs to know, for a write to a closed pipe and for the signals that come from outside. */
static void tell_host(int number) {
    void (*handler)(int) = actions[number].sa_handler;
    if (handler == SIG_IGN) __svm_signal_action(number, ACTION_IGNORE);
    else if (handler != SIG_DFL || blocked & ONLY(number)) __svm_signal_action(number, ACTION_HANDLE);
    else __svm_signal_action(number, ACTION_DEFAULT);
}

static void deliver(int number);

static void set_mask(sigset_t mask) {
    sigset_t changed = (blocked ^ mask) & ~UNSTOPPABLE & ~ONLY(0);
    blocked ^= changed;
    for (; changed; changed &= changed - 1) tell_host(__builtin_ctz(changed));
    while (pending & ~blocked) {
        int number = __builtin_ctz(pending & ~blocked);
        pending &= ~ONLY(number);
        deliver(number);
    }
}

static void call_handler(int number, const struct sigaction *action) {
    if (action->sa_flags & SA_SIGINFO) {
        siginfo_t information = {.si_signo = number, .si_code = SI_USER, .si_pid = OWN_PROCESS};
        action->sa_sigaction(number, &information, NULL);
    } else {
        action->sa_handler(number);
    }
}

static void deliver(int number) {
    struct sigaction action = actions[number];
    if (action.sa_handler == SIG_IGN) return;
    if (action.sa_handler == SIG_DFL) {
        if (IGNORED_BY_DEFAULT & ONLY(number)) return;
        __svm_die(number);
    }
    if (action.sa_flags & SA_RESETHAND) {
        actions[number].sa_handler = SIG_DFL;
        tell_host(number);
    }
    sigset_t before = blocked;
    set_mask(before | action.sa_mask | (action.sa_flags & SA_NODEFER ? 0 : ONLY(number)));
    call_handler(number, &action);
    set_mask(before);
}

static int send(int number) {
    if (number == 0) return 0;
    if (!is_signal(number)) return refuse();
    if (blocked & ONLY(number)) pending |= ONLY(number);
    else deliver(number);
    return 0;
}

int raise(int number) { return send(number); }

int kill(pid_t process, int number) {
    if (process == OWN_PROCESS || process == 0) return send(number);
    errno = ESRCH;
    return -1;
}

int killpg(pid_t group, int number) { return kill(group, number); }

static int exchange_action(int number, const struct sigaction *action, struct sigaction *previous) {
    if (!is_signal(number) || (action && UNSTOPPABLE & ONLY(number))) return refuse();
    struct sigaction before = actions[number];
    if (action) {
        actions[number] = *action;
        if (action->sa_handler == SIG_IGN) pending &= ~ONLY(number);
        tell_host(number);
    }
    if (previous) *previous = before;
    return 0;
}

int sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
    return exchange_action(number, action, previous);
}

static void (*exchange_handler(int number, void (*handler)(int), int flags))(int) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, previous;
    return exchange_action(number, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

void (*signal(int number, void (*handler)(int)))(int) { return exchange_handler(number, handler, SA_NODEFER); }
void (*__svm_signal(int number, void (*handler)(int)))(int) { return exchange_handler(number, handler, SA_RESTART); }

int sigemptyset(sigset_t *set) {
    *set = 0;
    return 0;
}

int sigfillset(sigset_t *set) {
    *set = ~ONLY(0);
    return 0;
}

int sigaddset(sigset_t *set, int number) {
    if (!is_signal(number)) return refuse();
    *set |= ONLY(number);
    return 0;
}

int sigdelset(sigset_t *set, int number) {
    if (!is_signal(number)) return refuse();
    *set &= ~ONLY(number);
    return 0;
}

int sigismember(const sigset_t *set, int number) { return is_signal(number) ? (*set & ONLY(number)) != 0 : refuse(); }

int sigpending(sigset_t *set) {
    *set = pending;
    return 0;
}

static int change_mask(int how, const sigset_t *set, sigset_t *previous) {
    sigset_t mask = blocked;
    if (set && how == SIG_BLOCK) mask |= *set;
    else if (set && how == SIG_UNBLOCK) mask &= ~*set;
    else if (set && how == SIG_SETMASK) mask = *set;
    else if (set) return EINVAL;
    if (previous) *previous = blocked;
    set_mask(mask);
    return 0;
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous) { return change_mask(how, set, previous); }
int sigprocmask(int how, const sigset_t *set, sigset_t *previous) { return change_mask(how, set, previous) ? refuse() : 0; }

static int refuse_to_wait(void) {
    __svm_note("sigsuspend and sigwait fail unless the program has already raised the signal");
    return errno = ENOSYS;
}

int sigsuspend(const sigset_t *mask) {
    sigset_t before = blocked;
    int is_due = (pending & ~*mask) != 0;
    set_mask(*mask);
    set_mask(before);
    errno = is_due ? EINTR : refuse_to_wait();
    return -1;
}

int sigwait(const sigset_t *set, int *number) {
    if (!(pending & *set)) return refuse_to_wait();
    *number = __builtin_ctz(pending & *set);
    pending &= ~ONLY(*number);
    return 0;
}

/* These two serve `sigsetjmp`. No mask is negative, so -1 says that none was saved. */
long __svm_mask_to_save(int is_wanted) { return is_wanted ? (long)blocked : -1; }

void __svm_restore_mask(long saved) {
    if (saved >= 0) set_mask((sigset_t)saved);
}

_Noreturn void abort(void) {
    struct sigaction action = actions[SIGABRT];
    /* A handler may jump away and leave the program running, or call this again. */
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
        if (action.sa_flags & SA_RESETHAND) actions[SIGABRT].sa_handler = SIG_DFL;
        call_handler(SIGABRT, &action);
    }
    __svm_die(SIGABRT);
}
