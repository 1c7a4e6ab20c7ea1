// targets: x86_64 riscv64 aarch64
// Each copy of a large volatile struct reads it anew.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

struct Status {
    int ready;
    char text[75];
    char last;
    int code;
};

static volatile struct Status shared;

static void on_alarm(int number) {
    (void)number;
    shared.code = 9;
    shared.last = 7;
    shared.ready = 1;
}

int main(void) {
    struct Status copy;
    long tries = 0;
    signal(SIGALRM, on_alarm);
    ualarm(1000, 0);
    do copy = shared;
    while (!copy.ready && ++tries < 2000000000);
    printf("%d\n", copy.ready);
    copy = shared;
    copy.code++;
    shared = copy;
    printf("%d %d\n", shared.last, shared.code);
    return 0;
}
