/* Signals, which a guest can only send to itself, and abnormal ends. */
#include <errno.h>
#include <signal.h>

_Noreturn void __svm_die(int signal);

static void (*handlers[NSIG])(int);
static sigset_t blocked, pending;

void (*signal(int number, void (*handler)(int)))(int) {
    if (number <= 0 || number >= NSIG || number == SIGKILL) return errno = EINVAL, SIG_ERR;
    void (*previous)(int) = handlers[number];
    handlers[number] = handler;
    return previous;
}

int raise(int number) {
    if (number < 0 || number >= NSIG) return errno = EINVAL, -1;
    if (number == 0 || handlers[number] == SIG_IGN) return 0;
    if (blocked >> number & 1) return pending |= 1u << number, 0;
    if (handlers[number] == SIG_DFL) __svm_die(number);
    handlers[number](number);
    return 0;
}

static int is_unknown(int number) { return number > 0 && number < NSIG ? 0 : (errno = EINVAL, 1); }

int sigemptyset(sigset_t *set) { return *set = 0; }
int sigfillset(sigset_t *set) { return *set = (1u << NSIG) - 2, 0; }
int sigaddset(sigset_t *set, int number) { return is_unknown(number) ? -1 : (*set |= 1u << number, 0); }
int sigdelset(sigset_t *set, int number) { return is_unknown(number) ? -1 : (*set &= ~(1u << number), 0); }
int sigismember(const sigset_t *set, int number) { return is_unknown(number) ? -1 : (int)(*set >> number & 1); }

int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous) {
    if (set && (unsigned)how > SIG_SETMASK) return EINVAL;
    sigset_t before = blocked;
    if (set) blocked = (how == SIG_BLOCK ? before | *set : how == SIG_UNBLOCK ? before & ~*set : *set) & ~(1u << SIGKILL);
    if (previous) *previous = before;
    while (pending & ~blocked) {
        int number = __builtin_ctz(pending & ~blocked);
        pending ^= 1u << number;
        raise(number);
    }
    return 0;
}

int sigprocmask(int how, const sigset_t *set, sigset_t *previous) {
    return pthread_sigmask(how, set, previous) ? (errno = EINVAL, -1) : 0;
}

_Noreturn void abort(void) {
    if (handlers[SIGABRT] != SIG_DFL && handlers[SIGABRT] != SIG_IGN) handlers[SIGABRT](SIGABRT);
    __svm_die(SIGABRT);
}
