/* What every generated kernel may use. Each pointer that a kernel is given has 64 elements after it. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

typedef unsigned char u8;
typedef unsigned u32;
typedef unsigned long u64;

struct pair { u32 first; int second; };
struct cell { u8 tag; short half; u32 word; u32 low : 5; int bits : 7; u64 wide; double real; };

u8 bytes[80];
static short halves[64];
u32 words[80], grid[13][13], total, *escaped;
static long longs[64];
static double reals[80], left[13][13], right[13][13];
struct cell cells[80];
static u32 hidden;
static const u8 table[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
volatile u32 beacon;

static u32 mix(u32 a, u32 b) { return a * 31 + (b >> 3); }
static u32 peek(void) { return total ^ hidden; }
static u32 sum(const u32 *from, int count) { return count ? *from + sum(from + 1, count - 1) : 0; }
static void bump(u32 *target) { *target += 7; }
static void touch(void) { *escaped += ++hidden; }
__attribute__((noinline)) static u32 look(const u32 *target) { return *target + *escaped; }
__attribute__((noinline)) static void keep(u32 *target) { escaped = target; }
__attribute__((noinline)) static u32 *same(u32 *target) { return target; }
static void (*hooks[2])(u32 *) = {bump, keep};
static struct pair flip(struct pair pair) { return (struct pair){pair.second, pair.first}; }

static struct cell twist(struct cell cell, u32 by) {
    cell.word += by;
    cell.bits = cell.tag++;
    return cell;
}

/* A NaN's sign and payload depend on the target. */
static u64 real_bits(double real) {
    u64 bits = 0;
    if (real == real)
        memcpy(&bits, &real, sizeof bits);
    return bits ^ bits >> 29;
}

static u64 cell_bits(struct cell cell) {
    return cell.tag + 3 * cell.half + 5ul * cell.word + 7 * cell.low + 11 * cell.bits + 13 * cell.wide + real_bits(cell.real);
}

__attribute__((noinline)) static void fill(u32 seed) {
    for (int i = 0; i < 13 * 13; i++) {
        seed = seed * 1664525 + 1013904223;
        u32 value = seed >> (seed >> 27);
        bytes[i % 80] = value >> 2;
        halves[i % 64] = value >> 1;
        longs[i % 64] = (u64)value * value * seed;
        words[i % 80] = grid[i / 13][i % 13] = value;
        reals[i % 80] = left[i / 13][i % 13] = right[i % 13][i / 13] = (int)(value % 61 - 30) / 7.0;
        cells[i % 80] = (struct cell){seed >> 9, seed >> 5, value, seed >> 11, seed >> 13, (u64)seed << 20, seed % 9};
    }
    escaped = &total;
}

__attribute__((noinline)) static void report(const char *name, u64 result) {
    u64 state = total + 3ul * hidden + 5ul * beacon;
    for (int i = 0; i < 13 * 13; i++) {
        state = state * 33 + bytes[i % 80] + halves[i % 64] + longs[i % 64] + words[i % 80] + cell_bits(cells[i % 80]);
        state = state * 33 + grid[i / 13][i % 13] + real_bits(reals[i % 80]) + real_bits(left[i / 13][i % 13]);
    }
    printf("%s %lx %lx\n", name, result, state);
}
