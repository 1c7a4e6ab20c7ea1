// targets: x86_64 riscv64 aarch64
// Code that relies on what the compiler leaves alone: naked functions, the stack pointer in a leaf,
// and register variables that were never assigned.
#include <stdio.h>

#ifdef __x86_64__
#define ADD "lea %c0(%%rdi,%%rsi), %%eax\n\tret"
#define KEPT "rbx"
#define STACK "rsp"
#define CALL_WITH_42 "push %rbx\n\tmov $42, %ebx\n\tcall read_kept\n\tpop %rbx\n\tret"
#elif defined __aarch64__
#define ADD "add w0, w0, w1\n\tadd w0, w0, %0\n\tret"
#define KEPT "x20"
#define STACK "sp"
#define CALL_WITH_42 "stp x20, x30, [sp, -16]!\n\tmov x20, 42\n\tbl read_kept\n\tldp x20, x30, [sp], 16\n\tret"
#define RETURN_ADDRESS "mov %0, x30"
#else
#define ADD "addw a0, a0, a1\n\taddiw a0, a0, %0\n\tret"
#define KEPT "s2"
#define STACK "sp"
#define CALL_WITH_42                                                                               \
    "addi sp, sp, -16\n\tsd ra, 0(sp)\n\tsd s2, 8(sp)\n\tli s2, 42\n\tcall read_kept\n\t"          \
    "ld ra, 0(sp)\n\tld s2, 8(sp)\n\taddi sp, sp, 16\n\tret"
#define RETURN_ADDRESS "mv %0, ra"
#endif

__attribute__((naked)) static int add_and_one(int a, int b) { __asm__(ADD : : "i"(1)); }

__attribute__((used)) static long read_kept(void) {
    register long kept __asm__(KEPT);
    return kept;
}

__attribute__((naked)) static long call_with_42(void) { __asm__(CALL_WITH_42); }

__attribute__((noinline)) static char *return_address(void) {
#ifdef RETURN_ADDRESS
    char *address;
    __asm__ volatile(RETURN_ADDRESS : "=r"(address));
    return address;
#else
    // An output passes through the frame, so the stack's top is not the return address.
    return __builtin_return_address(0);
#endif
}

__attribute__((noinline)) static int is_called_from_here(void) {
    return (unsigned long)(return_address() - (char *)is_called_from_here) < 64;
}

int main(void) {
    register char *stack __asm__(STACK);
    char local;
    printf("%d %ld\n", add_and_one(39, 2), call_with_42());
    printf("%d\n", (unsigned long)(&local - stack) < 256);
    printf("%d\n", is_called_from_here());
}
