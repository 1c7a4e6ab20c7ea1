/* What the generated calls of intrinsics work on. */
#include <immintrin.h>
#include <stdio.h>
#include <string.h>

static struct {
    _Alignas(64) unsigned long long integers[24];
    float floats[32];
    double doubles[24];
    int indices[16];
    long long counts[8];
} operands[4];

static unsigned long long seed, hash;

static unsigned long long next(void) {
    seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
    return seed;
}

__attribute__((noinline)) static void absorb(const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at++) hash = (hash ^ ((const unsigned char *)bytes)[at]) * 0x100000001b3;
}

/* Bytes at the edges of their range make lanes of every size saturate, and make some of them equal. */
static unsigned long long integer(int round) {
    unsigned long long bits = next(), edges = 0;
    for (int at = 0; at < 8; at++) edges = edges << 8 | (unsigned char)"\0\0\0\1\x7f\x80\xff\xff"[next() % 8];
    return round % 4 == 0 ? bits : round % 4 == 1 ? edges : round % 4 == 2 ? bits % 3 : bits % 70 * 0x100000001;
}

/* The sign of a NaN is that of the processor's own, so it cannot tell which operand came first. */
static double real(int has_nans) {
    static const double rare[] = {0.0, -0.0, 1.5, 2.5, -0.5, 3e9, 1e19, 1.0 / 0.0, -__builtin_nan("")};
    return next() % 3 ? (long long)next() % 100000 / 7.0 : rare[next() % (has_nans ? 9 : 7)];
}

static void try(const char *name, void (*calls)(void), int has_nans) {
    seed = 88172645463325252, hash = 0;
    for (int round = 0; round < 48; round++) {
        for (int which = 0; which < 4; which++) {
            for (int at = 0; at < 24; at++) operands[which].integers[at] = integer(round);
            for (int at = 0; at < 32; at++) operands[which].floats[at] = real(has_nans);
            for (int at = 0; at < 24; at++) operands[which].doubles[at] = real(has_nans);
            for (int at = 0; at < 16; at++) operands[which].indices[at] = next() % 32 - 16;
            for (int at = 0; at < 8; at++) operands[which].counts[at] = next() % 70;
        }
        calls();
        for (int which = 0; which < 4; which++) absorb(operands[which].integers, 64);
    }
    printf("%s %016llx\n", name, hash);
}
