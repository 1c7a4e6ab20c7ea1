// flags: -w
/* Rarely used corners of declarations, conversions and control flow. */
#include <string.h>
#include <stdarg.h>
#include <stdlib.h>
#include "show.h"

struct S { int a; char b[]; } fs = {1, "hello"};
struct T { int a; struct { int b, c; } in[2]; } t = { .in[1].c = 3, .a = 1, 2 };
int (*fp(int x))[3] { static int a[3] = {1,2,3}; return &a; }
typedef int F(int); F id; int id(int x) { return x; }
typedef struct { int x; } A[2]; const A ca = {{1},{2}};
int ext; void sc(void) { int ext = 1; { extern int ext; ext = 5; } }
enum E; enum E *pe; enum E { E1 = 0x80000000, E2 };
enum { NEG = -1, BIG = 0x7fffffff };
char *ps[] = { "a", "b" + 1, &"xyz"[2] }; char cs[] = {"hi"}, cs2[3] = ("ab");
long diff = (char*)&t.in[1] - (char*)&t;
int vla_ret(int n, int (*a)[n]) { return sizeof *a; }
struct E0 {} e0[10]; struct B { _Bool b:1; signed s:1; unsigned long long u:33; signed char c:4; } bb = {2, 1, -1, 9};
void vf(void) {} void vf2(void) { return vf(); }
int kr(x, y) float x; char y[]; { return x + sizeof y; }
static int st(void); int st(void) { return 4; }
union U { struct { char a, b; }; short s; } u = { .b = 1 };
int sum(int n, ...) { va_list ap, aq[2]; va_list *pp = &ap; va_start(*pp, n); va_copy(aq[1], ap);
int s = va_arg(aq[1], int); s += va_arg(*pp, int); s += *va_arg(ap, int(*)[2])[0]; return s; }
int glob = sizeof(struct { int q[3]; }) + sizeof(int[2][3]) + _Alignof(long double) * 0;
double dd = (float)1.1 + 1; int cast = (int)3.9 + (char)257; unsigned long long hx = 0x1.8p1; 
void *vp = &vp; int *np = (int*)0 + 4; int (*pa)[] = &(int[]){1,2};
int g_i; int nxt(void) { return g_i++; }
struct L { struct L *n; int v; } *list = &(struct L){ &(struct L){0, 2}, 1 };
int main() {
  INT(fs.b[4]); INT(t.in[0].b); INT((*fp(0))[2]); INT(id(3)); INT(ca[1].x); sc(); INT(ext); INT(E2);
  INT(sizeof(enum E)); INT(E1 > 0); INT(-E1 > 0); INT((enum E)-1 > 0);
  INT(*ps[1]); INT(*ps[2]); INT(sizeof cs); INT(diff); INT(vla_ret(5, 0)); INT(sizeof e0); INT(bb.b + bb.s + bb.c);
  INT(bb.u); INT(bb.u + 1); INT(kr(2.5, "")); INT(st()); INT(u.s);
  int two[2] = {5, 6}; INT(sum(1, 2, &two)); INT(glob); INT(dd * 1e9); INT(cast); INT(hx); INT((long)np);
  INT((*pa)[1]); INT(list->n->v);
  int i = 0, a[3] = {0}; a[nxt()] += 5; a[nxt()]++; INT(a[0] + a[1] + g_i);
  { int x = 3; int y = (x++, x++) + 1; INT(y); INT(x ?: 2); }
  { signed char c = 127; c++; INT(c); unsigned short s = 65535; s <<= 15; INT(s); s >>= 1; INT(s); c %= 5; INT(c); }
  { _Bool b = 0; b--; INT(b); b = 0; b |= 2; INT(b); b ^= 1; INT(b); b = 0.1; INT(b); b = &b; INT(b); b *= 0.5; INT(b);
    }
  { struct { unsigned a:3; int b:3; } s = {7, 3}; INT(s.a++); INT(++s.b); INT(s.a - 1 < 0); INT((s.a = 15) + 0);
    INT(sizeof(s.a + 0)); INT(-s.a); INT(s.a ? s.a : -1); s.b /= -1u; INT(s.b);}
  { int n = 2; int m[n][n+1][2]; INT(sizeof m[0]); INT(&m[1][1] - &m[0][0]); typeof(m[0]) *q = m; q++;
    INT((char*)q - (char*)m); int k = 0; INT(sizeof(m[k++])); INT(k); }
  { void *l[] = {&&l1, &&l2}; i = 0; l1: i++; goto *l[i > 2]; l2: INT(i); }
  switch (i) default: if (0) case 3: INT(33); else INT(44);
  switch ((signed char)200) { case 200: INT(1); break; case -56: INT(2); }
  switch (1ULL << 40) { case 1ULL << 40: INT(40); }
  { float f = 0.1f; INT(f == 0.1); INT(f * 10 == 1); INT((double)(f * f) == (double)f * f); unsigned long ul = -1;
    f = ul; INT(f == 0x1p64); INT((unsigned)3e9); double d = 1e19; INT((unsigned long)d); }
  { struct T x = t, y; y = x = (struct T){9}; INT(y.a + y.in[1].c); INT((i ? x : y).a); INT(({ x.a++; x; }).a); }
  { int x = 1; int *p = &x; INT(*p++ + 1); INT(p - &x); INT(0[&x]); INT(!!p); INT(p > &x); INT(sizeof(char){1});
    INT(sizeof "a" "b"); INT(*&*"z"); }
  { int x = ({ int r = 0; for (int j = 0; j < 3; j++) r += ({ j * 2; }); r; }); INT(x); INT(({ 1; 2; })); ({ ; }); }
  { long long v = -5; INT(v / 2); INT(v >> 1); INT(v % -3); INT((unsigned)v >> 1); INT(v * 1u); INT((int)v * 1u);
    INT(L'\xffffffff'); INT(~0u >> 1L); INT(1 ? -1 : 0u); }
  { __complex__ short cz = 3 + 4i; cz *= cz; INT(__real__ cz); INT(sizeof(cz + cz)); INT(sizeof(cz + 1));
    _Complex float cf = 1; cf /= 2i; INT(__imag__ cf * 2); }
  { const char *s = __func__; INT(strlen(s)); INT(__builtin_constant_p("a")); }
  { register int r = 1; typeof(r) z = r; int sz = sizeof(int (*)(void)); INT(z + sz); }
  { unsigned char uc[2][2] = {1, 2, 3}; int big[] = {[5] = 1, [2] = 3, 4}; INT(uc[1][0]); INT(sizeof big); INT(big[3]);
    char s[10] = {"ab"}; INT(s[9]); }
  { struct P { char c; long long l; } __attribute__((packed)) p[2] = {{1, 2}, {3, 1LL << 40}}; p[1].l += 1;
    INT(p[1].l); }
  for (struct { int i; } s = {0}; s.i < 1; s.i++) INT(s.i);
  { int x = 10; { int x = sizeof x; INT(x); } typedef int x2; { x2 x2 = 3; INT(x2); } }
}
