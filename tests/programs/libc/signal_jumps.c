// targets: vm x86_64
/* Handlers, the masks that they run under, and the jumps that leave them. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static sigjmp_buf back, outer;

static int is_blocked(int number) {
    sigset_t set;
    sigprocmask(SIG_BLOCK, NULL, &set);
    return sigismember(&set, number);
}

static void change(int how, int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigprocmask(how, &set, NULL);
}

static void jump_back(int number) { siglongjmp(back, number); }

static void leave_handler(int save_mask) {
    signal(SIGUSR1, jump_back);
    if (sigsetjmp(back, save_mask) == 0) raise(SIGUSR1);
    printf("save %d: blocked %d\n", save_mask, is_blocked(SIGUSR1));
    change(SIG_UNBLOCK, SIGUSR1);
}

/* Programs nest their recovery points by copying the buffer. */
static void nest(void) {
    memcpy(outer, back, sizeof back);
    change(SIG_BLOCK, SIGTERM);
    if (!sigsetjmp(back, 1)) {
        change(SIG_BLOCK, SIGINT);
        siglongjmp(back, 1);
    }
    printf("inner: %d %d\n", is_blocked(SIGTERM), is_blocked(SIGINT));
    memcpy(back, outer, sizeof back);
    siglongjmp(back, 1);
}

static void raise_again(int number) {
    static int calls;
    printf("enter %d\n", ++calls);
    if (calls % 2) raise(number);
    printf("leave\n");
}

static void inspect(int number, siginfo_t *information, void *context) {
    printf("%d %d, blocked %d %d\n", number, information->si_signo, is_blocked(number), is_blocked(SIGHUP));
}

int main(void) {
    leave_handler(1);
    leave_handler(0);
    if (!sigsetjmp(back, 1)) nest();
    printf("outer: %d %d\n", is_blocked(SIGTERM), is_blocked(SIGINT));

    signal(SIGUSR2, raise_again);
    raise(SIGUSR2);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = raise_again, .sa_flags = SA_NODEFER}, NULL);
    kill(getpid(), SIGUSR2);

    struct sigaction action = {.sa_sigaction = inspect, .sa_flags = SA_SIGINFO | SA_RESETHAND};
    sigaddset(&action.sa_mask, SIGHUP);
    sigaction(SIGALRM, &action, NULL);
    change(SIG_BLOCK, SIGALRM);
    raise(SIGALRM);
    sigset_t pending;
    sigpending(&pending);
    printf("pending %d\n", sigismember(&pending, SIGALRM));
    change(SIG_UNBLOCK, SIGALRM);
    printf("reset %d, blocked %d\n", signal(SIGALRM, SIG_IGN) == SIG_DFL, is_blocked(SIGHUP));
    printf("%d %d %d\n", raise(SIGCHLD), raise(SIGWINCH), sigaction(SIGSTOP, &action, NULL));
}
