// targets: x86_64 riscv64 aarch64
// asm goto, global register variables and __builtin_setjmp.
#include <stdio.h>

#ifdef __x86_64__
register long ticks __asm__("r14");
#define CLASSIFY "inc %0\n\tcmp $1, %[value]\n\tjl %l3\n\tje %l[one]"
#elif defined __aarch64__
register long ticks __asm__("x25");
#define CLASSIFY "add %w0, %w0, 1\n\tcmp %w[value], 1\n\tb.lt %l3\n\tb.eq %l[one]"
#else
register long ticks __asm__("s7");
#define CLASSIFY "addi %0, %0, 1\n\tblez %[value], %l3\n\taddi t0, %1, -1\n\tbeqz t0, %l[one]"
#endif

static int classify(int value) {
    int calls = 40;
#ifndef __riscv
    __asm__ goto(CLASSIFY : "+&r"(calls) : [value] "r"(value) : "cc" : less, one);
#else
    __asm__ goto(CLASSIFY : "+&r"(calls) : [value] "r"(value) : "t0" : less, one);
#endif
    return calls + 200;
less:
    return calls;
one:
    return calls + 100;
}

static void *back[5];
static volatile long seeds[6] = {1, 2, 3, 4, 5, 6};

__attribute__((noinline)) static void leave(void) {
    long a = seeds[0], b = seeds[1], c = seeds[2], d = seeds[3];
    ticks += 2;
    printf("leaving\n");
    if (a + b + c + d == 10) __builtin_longjmp(back, 1);
}

__attribute__((noinline)) static int jump(void) {
    if (__builtin_setjmp(back)) return 1;
    leave();
    return 0;
}

int main(void) {
    long saved = ticks, a = seeds[5], b = seeds[4], c = seeds[3];
    ticks = 5;
    int has_jumped = jump();
    printf("%d %ld %ld%ld%ld\n", has_jumped, ++ticks, a, b, c);
    printf("%d %d %d\n", classify(-3), classify(1), classify(9));
    ticks = saved;
}
