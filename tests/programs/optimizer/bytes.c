/* Narrow accesses that are joined into wide ones, and some that must not be. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))
typedef unsigned char u8;

OPAQUE unsigned big16(const u8 *p) { return p[0] << 8 | p[1]; }
OPAQUE unsigned little16(const u8 *p) { return p[0] + (p[1] << 8); }
OPAQUE uint32_t big32(const u8 *p) { return (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
OPAQUE int64_t signed32(const u8 *p) { return (int32_t)(p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24); }
OPAQUE uint64_t big64(const u8 *p) {
    uint64_t v = 0;
    for (int i = 0; i < 8; i++) v = v << 8 | p[i];
    return v;
}
OPAQUE unsigned three(const u8 *p) { return p[0] << 16 | p[1] << 8 | p[2]; }
OPAQUE unsigned gap(const u8 *p) { return p[0] << 8 | p[2]; }
OPAQUE int with_sign(const signed char *p) { return p[0] * 256 | p[1]; }
OPAQUE unsigned written_between(u8 *p, u8 *q) {
    unsigned low = p[0];
    *q = 0x55;
    return low | p[1] << 8;
}
OPAQUE uint32_t swap(uint32_t v) { return v >> 24 | (v >> 8 & 0xff00) | (v << 8 & 0xff0000) | v << 24; }
OPAQUE int32_t not_swap(int32_t v) { return v >> 24 | (v >> 8 & 0xff00) | ((uint32_t)v << 8 & 0xff0000) | (uint32_t)v << 24; }

OPAQUE void put_big32(u8 *p, int32_t v) { p[0] = v >> 24, p[1] = v >> 16, p[2] = v >> 8, p[3] = v; }
OPAQUE void put_big16(u8 *p, int v) { p[0] = v >> 8, p[1] = v; }
OPAQUE void put_middle(u8 *p, uint64_t v) { p[1] = v >> 32, p[0] = v >> 24; }
OPAQUE void put_past_sign(u8 *p, int32_t v) { p[0] = v >> 24, p[1] = (v >> 24) >> 8; }
OPAQUE void put_constants(u8 *p) { p[3] = 4, p[0] = 1, p[1] = 0xf2, p[2] = 3, p[1] = 9, p[5] = 6; }
OPAQUE void put_aliased(u8 *p, u8 *q) { p[0] = 1, q[0] = 7, p[1] = 2; }
OPAQUE int put_and_read(u8 *p, u8 *q) {
    p[0] = 1;
    int seen = *q;
    p[1] = 2;
    return seen;
}

static u8 out[8];
static void show(void) {
    printf("%016llx\n", (unsigned long long)big64(out));
    memset(out, 0, sizeof out);
}

int main(int argc, char **argv) {
    u8 in[] = {0, 0x81, 0x92, 0xa3, 0xb4, 0xc5, 0xd6, 0xe7, 0xf8}, *p = in + argc;
    printf("%x %x %x %lld %llx\n", big16(p), little16(p), big32(p), (long long)signed32(p), (unsigned long long)big64(p));
    printf("%x %x %d %x %x\n", three(p), gap(p), with_sign((signed char *)p), swap(big32(p)), not_swap(big32(p)));
    put_big32(out + argc, big32(p)), show();
    put_big16(out + argc, big32(p)), show();
    put_middle(out + argc, big64(p)), show();
    put_past_sign(out + argc, big32(p)), show();
    put_constants(out + argc), show();
    put_aliased(out + argc, out + 1), show();
    printf("%d ", put_and_read(out + argc, out + 1)), show();
    printf("%x\n", written_between(p, in + 1));
}
