// flags: -w
#include "show.h"

typedef int Ints __attribute__((vector_size(16)));
typedef unsigned char Bytes __attribute__((vector_size(8)));
typedef float Floats __attribute__((vector_size(16)));
typedef double Doubles __attribute__((vector_size(32)));
typedef short Shorts __attribute__((mode(V4HI)));
#define SHOW(...) do { __auto_type value = (__VA_ARGS__); show_bytes(#__VA_ARGS__, &value, sizeof value); } while (0)

static Ints global = {1, 2}, computed = (Ints){1, 2, 3, 4};
static Floats scale(Floats v, float by) { return v * by; }
static Doubles twice(Doubles v) { return v + v; }
static struct { char c; Ints v; } holder = {1, {5, 6, 7, 8}};

int main(void) {
    Ints a = {1, -2, 3, -4}, b = {5, 6, 3, 8};
    Bytes bytes = {250, 1, 2, 3, 4, 5, 6, 7};
    Floats f = {1, 2, 3, 4};
    SHOW(a + b); SHOW(a * b - 1); SHOW(100 / b); SHOW(b % 4); SHOW(a >> 1); SHOW(1 << b); SHOW(~a & b); SHOW(-a);
    SHOW(a < b); SHOW(f >= 3); SHOW(bytes + 10); SHOW(bytes > 3); SHOW(scale(f, 0.5));
    SHOW(twice((Doubles){1, 2, 3, 4}));
    SHOW((Ints)f); SHOW((long)bytes); SHOW((Shorts)0x0102030405060708); SHOW(global + computed + holder.v);
    SHOW(__builtin_shuffle(a, b)); SHOW(__builtin_shuffle(a, b, (Ints){0, 4, 7, 9}));
    SHOW(__builtin_shufflevector(a, b, 7, 0)); SHOW(__builtin_convertvector(a, Floats));
    a += b; a[2] = 9; a++;
    for (int i = 0; i < 4; i++) INT(a[i] + (a * b)[i]);
    INT(sizeof holder); INT(_Alignof(Bytes));
}
