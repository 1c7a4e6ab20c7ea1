// targets: x86_64 riscv64 aarch64
// glibc uses a program's own definitions of its variables.
#include <error.h>
#include <stdio.h>

int error_one_per_line = 1;
unsigned error_message_count;

int main(void) {
    freopen("/dev/null", "w", stderr);
    for (int i = 0; i < 2; i++) error_at_line(0, 0, "file", 1, "message");
    printf("%u\n", error_message_count);
}
