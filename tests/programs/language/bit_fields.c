// flags: -w
#include "show.h"

enum colour { RED, GREEN, BLUE = 3 };
struct wide { unsigned long a : 40; long b : 33; unsigned long c : 64; unsigned long d : 32; long e : 31; };
struct __attribute__((packed)) packed { char c : 3; unsigned long l : 63; int i : 30; short s : 9; };
struct neighbours { char before; int x : 12; char after; long : 0; _Bool b : 1; enum colour e : 2; };
struct huge { int pad : 5; __int128 h : 100; unsigned __int128 u : 70; };
#pragma pack(push, 2)
struct limited { char c; int i : 20; int j : 20; long l; };
#pragma pack(pop)
struct unnamed { char c; int : 4; };
struct aligned { char c; int x : 3 __attribute__((aligned(8))); };
union overlay { unsigned low : 4; int all : 17; };

int main(void) {
    static struct wide w = {0xffffffffff, -1, -1, -1, -1};
    INT(w.a + 1); INT(w.a << 8); INT(w.a + 1UL); INT(-w.a); INT(w.b >> 1); INT(w.b + w.a); INT(w.d + 1); INT(w.e < 0u);
    TYPE(+w.d); TYPE(+w.e); TYPE(+w.c); INT(w.a++); INT(w.a); INT(--w.a); INT(w.b = 1L << 32);

    static struct packed p;
    p.c = 3; p.l = 0x7123456789abcdef; p.i = -5; p.s = 255;
    BYTES(p); INT(p.l); INT(p.i); INT(p.s += 1); INT(p.l >>= 4); BYTES(p);

    static volatile struct neighbours n = {1, -1, 2};
    INT(n.x); INT(n.b = 4); INT(n.b++); INT(n.b); INT(n.b--); INT(n.b--); INT(n.b); INT(n.e = BLUE); INT(n.x *= 2.5);
    INT(n.before + n.after); INT(sizeof n); INT((0, n.e) - 4 < 0); INT((n.e = 3) - 4 < 0);

    struct huge h = {1, -2, 3};
    h.h *= (__int128)1 << 90;
    h.u -= 4;
    INT(h.pad); INT(h.h >> 64); INT(h.u >> 64); INT(sizeof h);

    INT(sizeof(struct limited)); INT(_Alignof(struct limited)); INT(sizeof(struct unnamed));
    INT(sizeof(struct aligned));
    union overlay o = {.all = -2};
    INT(o.low); INT(sizeof o);
}
