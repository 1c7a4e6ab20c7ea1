// targets: aarch64
#include <stdint.h>
#include <stdio.h>

__asm__(".text\nfrom_file_scope: add w0, w0, 1\n ret");
int from_file_scope(int);

typedef int lanes __attribute__((vector_size(16)));
static long table[3] = {5, 6, 7};

static long raw_write(long file, const void *bytes, long count) {
    register long x0 __asm__("x0") = file, x2 __asm__("x2") = count, number __asm__("x8") = 64;
    register const void *x1 __asm__("x1") = bytes;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(number) : "memory");
    return x0;
}

int main(int count, char **arguments) {
    (void)arguments;
    long written = raw_write(1, "raw\n", 4);

    uint64_t high;
    __asm__("umulh %0, %1, %2" : "=r"(high) : "r"(UINT64_MAX), "r"((uint64_t)count + 2));
    long near, far;
    int masked, is_less;
    __asm__("add %0, %1, %2" : "=r"(near) : "r"(0L), "rI"(4096L));
    __asm__("add %0, %1, %2" : "=r"(far) : "r"(near), "rI"(100001L));
    __asm__("eor %w0, %w1, %w2" : "=r"(masked) : "rZ"(0), "rK"(0xff0));
    __asm__("cmp %1, %2" : "=@cclt"(is_less) : "r"(near), "r"(far));
    printf("%ld %lx %ld %ld %x %d %d\n", written, high, near, far, masked, is_less, from_file_scope(count));

    long loaded;
    __asm__("ldar %0, %1" : "=r"(loaded) : "Q"(table[count]));
    double root;
    __asm__("fsqrt %d0, %d1" : "=w"(root) : "w"(count * 6.25));
    lanes sums = {1, 2, 3, count};
    __asm__("addp %0.4s, %0.4s, %0.4s" : "+w"(sums));
    printf("%ld %g %d %d\n", loaded, root, sums[0], sums[3]);

    long a = table[0] * count, b = table[2] * count;
    for (int round = 0; round < 2; round++) {
        __asm__ volatile("mov x19, 0; mov x9, 0; mov x16, 0; mov lr, 0; movi d8, 0" ::: "x19", "r9", "x16", "x30", "v8");
        a += b;
    }
    printf("%ld %ld\n", a, b);
}
