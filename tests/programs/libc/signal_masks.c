#include <signal.h>
#include <stdio.h>

static void handle(int number) { printf("handled %d\n", number == SIGUSR1); }

int main(void) {
    sigset_t set, before;
    signal(SIGUSR1, handle);
    sigfillset(&set);
    sigdelset(&set, SIGTERM);
    printf("%d %d %d\n", sigismember(&set, SIGUSR1), sigismember(&set, SIGTERM), sigaddset(&set, -1));
    sigprocmask(SIG_BLOCK, &set, &before);
    raise(SIGUSR1);
    puts("blocked");
    printf("%d\n", pthread_sigmask(SIG_SETMASK, &before, NULL));
}
