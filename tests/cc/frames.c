/* Prints the names of the functions on the stack, up to main. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>

#define KEPT __attribute__((noinline))

KEPT int report(volatile char *memory) {
    void *frames[16];
    int count = backtrace(frames, 16);
    for (int at = 0; at < count; at++) {
        Dl_info info;
        dladdr(frames[at], &info);
        int is_last = strcmp(info.dli_sname, "main") == 0;
        printf("%s%c", info.dli_sname, is_last ? '\n' : ' ');
        if (is_last) break;
    }
    return *memory;
}

KEPT int large(volatile char *memory) {
    volatile char buffer[100000];
    buffer[0] = *memory;
    return report(buffer) + *memory;
}

KEPT int dynamic(int size) {
    volatile char buffer[size];
    buffer[0] = 0;
    return large(buffer) + size;
}

/* Its first return needs no frame. */
KEPT int early(int size) {
    if (size > 100) return 0;
    return dynamic(size) - size;
}

int main(int count, char **arguments) { return early(count + 200) + early(count) + (arguments == NULL); }
