// targets: x86_64
// Operands of asm that no ordinary register holds: vectors, pairs and the x87 stack.
#include <stdio.h>

typedef int quad __attribute__((vector_size(16)));
typedef int duo __attribute__((vector_size(8)));

int main(void) {
    quad lanes = {1, 2, 3, 4}, other = {10, 20, 30, 40}, sum;
    __asm__("paddd %0, %0" : "+x"(lanes));
    __asm__("paddd %2, %0" : "=x"(sum) : "0"(lanes), "x"(other));
    printf("%d %d %d %d, %d\n", sum[0], sum[1], sum[2], sum[3], lanes[3]);
    register quad named __asm__("xmm5") = other;
    __asm__("psubd %1, %%xmm5" : "+x"(named) : "xm"(lanes));
    duo pair = {5, 6};
    __asm__("paddd %0, %0" : "+x"(pair));
    printf("%d %d\n", named[3], pair[1]);

    unsigned __int128 product;
    __asm__("mulq %2" : "=A"(product) : "a"(1ul << 63), "r"(7ul) : "cc");
    printf("%lu %lx\n", (unsigned long)(product >> 64), (unsigned long)product);
    __asm__("addq %1, %%rax\n\tadcq $0, %%rdx" : "+A"(product) : "r"(1ul << 63) : "cc");
    printf("%lu %lx\n", (unsigned long)(product >> 64), (unsigned long)product);

    // Each round would overflow the stack of eight if one statement left anything on it.
    long double root = 0, scaled = 0, logarithm = 0, sine, cosine, total = 0;
    double rounded = 0;
    float negated = 0;
    long whole = 0;
    for (int round = 0; round < 20; round++) {
        root = 6.25L;
        __asm__("fsqrt" : "+t"(root));
        __asm__("fscale" : "=t"(scaled) : "0"(root), "u"(3.0L));
        __asm__("fyl2x" : "=t"(logarithm) : "0"(8.0L), "u"(2.0L) : "st(1)");
        __asm__("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0L));
        __asm__("frndint" : "=t"(rounded) : "0"(2.75));
        __asm__("fchs" : "=t"(negated) : "0"(1.5f));
        __asm__("fistpq %0" : "=m"(whole) : "t"(scaled) : "st");
        __asm__("fadd %2, %0" : "=&t"(total) : "0"(total), "f"(root));
    }
    printf("%Lg %Lg %Lg %Lg %Lg\n", root, scaled, logarithm, sine, cosine);
    printf("%g %g %ld %Lg\n", rounded, negated, whole, total);
}
