// targets: x86_64 riscv64 aarch64
// An `asm` operand that is bound to the stack pointer reads it, and never overwrites it.
#include <stdio.h>

static int is_near(const char *one, const char *other) { return one - other < 4096 && other - one < 4096; }

int main(void) {
    char here;
    register char *stack __asm__("sp");
    __asm__ volatile("" : : "r"(stack));
    __asm__ volatile("" : "+r"(stack));
    printf("%d\n", is_near(&here, stack));
}
