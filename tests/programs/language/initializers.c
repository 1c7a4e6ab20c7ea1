// flags: -w
#include <stddef.h>
#include "show.h"

struct inner { short a, b; };
struct outer { int tag; struct inner in[2]; union { int i; char c[4]; struct inner s; }; struct { short x, y; }; };
static int count;
static int tick(void) { return ++count; }

#define FORMS(storage)                                                                   \
    storage struct outer elided = {1, 2, 3, 4, 5, 6, 7, 8};                              \
    storage struct outer continued = {.in[0].b = 1, 2, 3, 4, .y = 5};                    \
    storage struct outer replaced = {.in = {{1, 2}, {3, 4}}, .in[1] = {9}, .in[0].a = 8}; \
    storage struct outer other_member = {.i = -1, .s.b = 2, .s.a = 3, 4, 5};             \
    storage struct outer in_string = {.c = "abc", .c[1] = 'X'};                          \
    storage unsigned char ranges[] = {[1 ... 3] = 7, 8, [2] = 0, [8 ... 9] = 1};         \
    storage struct inner grid[2][3] = {[0 ... 1][1 ... 2] = {1, 2}, [1][1].b = 5};       \
    storage char strings[][4] = {"ab", {"cde"}, "fghi", 'j', 'k'};                       \
    storage struct { unsigned a : 3, : 2, b : 9; char c; int d : 5; } bits = {9, 300, 1, -3}; \
    storage int scalar = {{4}}, excess[2] = {1, 2, 3};                                   \
    storage struct inner gnu = {b: 1, a: 2}, gnu_array[2] = {[1] {3, 4}};                \
    storage struct { struct {} empty; int zero[0]; int x; } hollow = {{}, {}, 6};        \
    storage short sparse[300] = {1, [150] = 2, [299] = 3};                               \
    storage wchar_t wide[] = L"a" "é";                                                   \
    BYTES(elided); BYTES(continued); BYTES(replaced); BYTES(other_member); BYTES(in_string); BYTES(ranges); \
    BYTES(grid); BYTES(strings); INT(bits.a + bits.b + bits.c + bits.d); INT(scalar); BYTES(excess); BYTES(gnu); \
    BYTES(gnu_array); BYTES(hollow); INT(sparse[0] + sparse[149] + sparse[150] + sparse[299]); BYTES(wide);

static void statics(void) { FORMS(static) }
static void automatics(void) { FORMS() }

static int table[10];
static const int seven = 7;
static const struct inner fixed = {1, 2};
static struct { int *p; long address; long difference; char letter; int (*f)(void); const char *tail; int copy;
} linked = {
    &table[3] + 2, (long)&table[1] + 4, &table[7] - &table[2], "xyz"[1], *tick, "hello" + 2, seven * 2};
static struct inner copied = fixed, literal = (struct inner){3, 4}, *pointed = &(struct inner){5, 6};
static int *numbers = (int[]){7, 8, 9};
static struct { int n; short rest[]; } flexible = {2, {10, 20, 30}};
static struct node { struct node *next; } ring = {&ring};
static char offset[(size_t)&((struct outer *)0)->in[1].b];
static _Bool exists = &table, chosen = 0 ? 1 / 0 : 2;
static struct __attribute__((packed)) { char c; int *p; } unaligned = {1, table};
static double not_a_number = 0.0 / 0.0;

int main(void) {
    statics();
    automatics();
    INT(linked.p - table); INT(linked.address - (long)table); INT(linked.difference); INT(linked.letter);
    INT(linked.f()); TEXT(linked.tail); INT(linked.copy); BYTES(copied); BYTES(literal); BYTES(*pointed);
    INT(numbers[2]);
    INT(flexible.rest[2]); INT(sizeof flexible); INT(ring.next == &ring); INT(sizeof offset); INT(exists + chosen);
    INT(unaligned.p == table); INT(not_a_number != not_a_number);

    int once[4] = {[0 ... 3] = tick()};
    struct inner part = {tick(), 9};
    struct outer whole = {1, part, part.b};
    long mixed[40] = {1, tick(), [38] = 3, part.a};
    BYTES(once); BYTES(whole); INT(mixed[0] + mixed[1] + mixed[2] + mixed[38] + mixed[39]);
    for (int i = 0; i < 2; i++) {
        int fresh[3] = {i}, *p = (int[2]){0};
        INT(fresh[1]++ + p[1]++);
    }
    part = (struct inner){part.b, part.a};
    BYTES(part);
}
