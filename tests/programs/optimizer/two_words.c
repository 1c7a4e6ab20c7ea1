/* Both halves of a product or a division, and sums that take a carry. */
#include <stdio.h>

typedef unsigned long Word;
typedef unsigned __int128 Wide;
#define TEST __attribute__((noinline)) static Word

static Word fold(Wide value) { return (Word)value * 31 + (Word)(value >> 64); }

TEST product(Word a, Word b) { return fold((Wide)a * b); }
TEST square(Word a) { return fold((Wide)a * a) + a; }
TEST high_first(Word a, Word b) { Word high = (Wide)a * b >> 64; return high ^ b * a; }
TEST both_signs(Word a, Word b) { return fold((Wide)a * b) ^ fold((__int128)(long)a * (long)b) * 3; }
TEST mixed_signs(Word a, Word b) { return fold((__int128)(long)a * b) + fold((__int128)(int)a * (unsigned)b); }
TEST signed_constant(Word a) { return fold((__int128)(long)a * -77) + fold((Wide)(long)a * (long)a); }
TEST sum_of_products(Word a, Word b, Word c) { return fold((Wide)a * b + (Wide)b * c + c - (Wide)c * a - b); }
TEST difference(Word a, Word b, Word c) { return fold(((Wide)a << 64 | b) - ((Wide)b << 64 | c)); }
TEST counts(Word a, Word b, Word c) { return (a + (b < c)) * 3 + (c - (a > b)) * 5 + (7 - (a < 9)) + (a - c - (c < a)); }
TEST narrow_counts(unsigned a, unsigned b, Word c) { return (a + b + (c < a)) ^ (b - (a < b)) << 3; }
TEST divided(Word a, Word b) { return b ? a / b * 5 + a % b : 0; }
TEST rest_first(int a, int b) { return b > 0 ? (Word)(a % b) * 9 + a / b : 0; }
TEST reversed(Word a, Word b) { return a && b ? a / b * 5 + b % a : 0; }

int main(void) {
    static volatile Word words[] = {0, 1, 8, 0x80000000, 0xffffffff, 0x7fffffffffffffff, 1UL << 63, -3, -1, 0x123456789abcdef1};
    for (int i = 0; i < 10; i++) {
        Word sums[5] = {0};
        for (int j = 0; j < 100; j++) {
            Word a = words[i], b = words[j / 10], c = words[j % 10];
            sums[0] = sums[0] * 33 + product(a, b) + square(c) + high_first(b, c);
            sums[1] = sums[1] * 33 + both_signs(a, b) + mixed_signs(a, c) + signed_constant(c);
            sums[2] = sums[2] * 33 + sum_of_products(a, b, c) + difference(a, b, c);
            sums[3] = sums[3] * 33 + counts(a, b, c) + narrow_counts(a, b, c);
            sums[4] = sums[4] * 33 + divided(a, b) + rest_first(a, c) + reversed(b, c);
        }
        printf("%lx %lx %lx %lx %lx\n", sums[0], sums[1], sums[2], sums[3], sums[4]);
    }
}
