/* Signals, which a guest can only send to itself, and abnormal ends. */
#include <errno.h>
#include <signal.h>

_Noreturn void __svm_die(int signal);

static void (*handlers[NSIG])(int);

void (*signal(int number, void (*handler)(int)))(int) {
    if (number <= 0 || number >= NSIG || number == SIGKILL) return errno = EINVAL, SIG_ERR;
    void (*previous)(int) = handlers[number];
    handlers[number] = handler;
    return previous;
}

int raise(int number) {
    if (number < 0 || number >= NSIG) return errno = EINVAL, -1;
    if (number == 0 || handlers[number] == SIG_IGN) return 0;
    if (handlers[number] == SIG_DFL) __svm_die(number);
    handlers[number](number);
    return 0;
}

_Noreturn void abort(void) {
    if (handlers[SIGABRT] != SIG_DFL && handlers[SIGABRT] != SIG_IGN) handlers[SIGABRT](SIGABRT);
    __svm_die(SIGABRT);
}
