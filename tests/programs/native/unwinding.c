// targets: x86_64 riscv64 aarch64
// flags: -fexceptions -pthread
// When a thread ends early, the cleanups in scope run, innermost first, and no others.
#include <pthread.h>
#include <stdio.h>

static void say(const char **name) { printf("%s ", *name); }
static void handler(void *name) { printf("%s ", (char *)name); }
#define GUARD(name) __attribute__((cleanup(say))) const char *name = #name

static void inner(int length) {
    char varying[length];
    GUARD(first);
    { GUARD(ended); }
    GUARD(second);
    snprintf(varying, length, "pushed");
    pthread_cleanup_push(handler, varying);
    if (length) pthread_exit(0);
    pthread_cleanup_pop(0);
    GUARD(never);
}

static void *run(void *unused) {
    GUARD(outer);
    inner(16);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, run, 0);
    pthread_join(thread, 0);
    puts("joined");
}
