// targets: x86_64
#include <stdint.h>
#include <stdio.h>

__asm__(".text\nfrom_file_scope: leal 1(%rdi), %eax\n ret");
int from_file_scope(int);

static long table[3] = {5, 6, 7};

static long raw_write(long file, const void *bytes, long count) {
    long result;
    __asm__ volatile("syscall" : "=a"(result) : "0"(1L), "D"(file), "S"(bytes), "d"(count) : "rcx", "r11", "memory");
    return result;
}

int main(int count, char **arguments) {
    (void)arguments;
    long written = raw_write(1, "raw\n", 4);

    uint64_t low, high;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "%0"(UINT64_MAX), "rm"((uint64_t)count + 2) : "cc");
    printf("%ld %lx %lx %d\n", written, high, low, from_file_scope(count));

    int sum = count;
    __asm__("add{l %1, %0| %0, %1}" : "+r"(sum) : "i"(40));
    __asm__("incq %0" : "+m"(table[count]));
    uint16_t half = 0x1234;
    __asm__("xchgb %b0, %h0" : "+Q"(half));
    printf("%d %ld %x\n", sum, table[1], half);

    int early;
    __asm__("movl $100, %[out]\n subl %[in], %[out]" : [out] "=&r"(early) : [in] "r"(sum));
    _Bool is_below;
    __asm__("cmpl %2, %1" : "=@ccb"(is_below) : "r"(sum), "r"(early));
    double root;
    __asm__("sqrtsd %1, %0" : "=x"(root) : "x"(count * 6.25));
    register long tenth __asm__("r10") = 10 * count;
    long copy;
    __asm__("movq %%r10, %0" : "=r"(copy) : "r"(tenth));
    printf("%d %d %g %ld\n", early, is_below, root, copy);

    // Values that are live across a statement which destroys the registers that they would like.
    long a = table[0] * count, b = table[2] * count;
    for (int round = 0; round < 2; round++) {
        __asm__ volatile("jmp .Lskip%=\n ud2\n.Lskip%=: xorl %%ebx, %%ebx; xorl %%r12d, %%r12d; xorl %%eax, %%eax"
                         ::: "rax", "rbx", "r12", "cc");
        a += b;
    }
    printf("%ld %ld\n", a, b);
}
