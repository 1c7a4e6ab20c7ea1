// targets: riscv64
#include <stdint.h>
#include <stdio.h>

__asm__(".text\nfrom_file_scope: addiw a0, a0, 1\n ret");
int from_file_scope(int);

static long table[3] = {5, 6, 7};

static long raw_write(long file, const void *bytes, long count) {
    register long a0 __asm__("a0") = file, a2 __asm__("a2") = count, number __asm__("a7") = 64;
    register const void *a1 __asm__("a1") = bytes;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(number) : "memory");
    return a0;
}

int main(int count, char **arguments) {
    (void)arguments;
    long written = raw_write(1, "raw\n", 4);

    uint64_t high;
    __asm__("mulhu %0, %1, %2" : "=r"(high) : "r"(UINT64_MAX), "r"((uint64_t)count + 2));
    long near, far;
    __asm__("add%i2 %0, %z1, %2" : "=r"(near) : "rJ"(0L), "rI"(40L));
    __asm__("add%i2 %0, %z1, %2" : "=r"(far) : "rJ"(near), "rI"(100000L));
    printf("%ld %lx %ld %ld %d\n", written, high, near, far, from_file_scope(count));

    long old, loaded;
    __asm__ volatile("amoadd.d %0, %2, %1" : "=r"(old), "+A"(table[count]) : "r"(10L));
    __asm__("ld %0, %1" : "=r"(loaded) : "m"(table[1]));
    double root;
    __asm__("fsqrt.d %0, %1" : "=f"(root) : "f"(count * 6.25));
    printf("%ld %ld %g\n", old, loaded, root);

    long a = table[0] * count, b = table[2] * count;
    for (int round = 0; round < 2; round++) {
        __asm__ volatile("li s0, 0; li s1, 0; li a5, 0; li t6, 0; li ra, 0" ::: "s0", "x9", "a5", "t6", "ra");
        a += b;
    }
    printf("%ld %ld\n", a, b);
}
