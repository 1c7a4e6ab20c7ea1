// flags: -w
#include <stdarg.h>
#include "show.h"

struct holder { int array[3]; };
static struct holder make(int n) { return (struct holder){{n, n + 1, n + 2}}; }
static int shared = 1;
static int change(void) { shared = 10; return 2; }
static int (*choose(int n))(void) { return n ? change : 0; }
static signed char narrow(int n) { return n; }
static long double total(int count, ...) {
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    long double sum = va_arg(copy, int);
    while (count--) {
        sum += va_arg(list, int);
        sum += va_arg(list, struct holder).array[2];
        sum += va_arg(list, long double);
    }
    va_end(copy);
    va_end(list);
    return sum;
}
int tentative[], tentative[3], tentative[];
static int duff(int count) {
    int n = (count + 3) / 4, done = 0;
    switch (count % 4) {
        int skipped;
    case 0: do { done++;
    case 3: done++;
    case 2: if (0) { case 1: done += 100; } else done++;
            } while (--n > 0);
    }
    return done;
}

int main(void) {
    int i = 5, *p = &i;
    const int *c = p;
    void *v = p;
    unsigned char byte = 200;
    _Bool flag = 0.25;
    float f = 16777216;
    TYPE(2147483648); TYPE(0x80000000); TYPE(0xffffffffffffffff); TYPE(1u + 1L); TYPE(1UL + 1LL); TYPE('a');
    TYPE(L'a'); TYPE(u'a');
    TYPE(byte << 1L); TYPE(+byte); TYPE(byte++); TYPE(f + 1L); TYPE(i ? byte : byte); TYPE(p - p); TYPE((0, "text"));
    TYPE(i = 2.0);
    TYPE(i ? p : c); TYPE(i ? v : c); TYPE(i ? p : (void *)0); TYPE(i ? p : (void *)(char *)0); TYPE(i ? 0 : p);
    TYPE((const int)1);
    INT(-7 / 2); INT(-7 % 2); INT(-1 < 1u); INT(-1L < 1u); INT(byte += 100); INT(byte /= -1); INT(i -= 0.5); INT(flag);
    INT(flag -= 1);
    INT(narrow(200)); INT(f + 1 == f); INT((unsigned char)300.0f > 0); INT('ab');
    INT((float)0x7fffffffffffffffL == 0x1p63f);
    INT(shared += change()); INT(make(4).array[2]); INT((i ? make(1) : make(2)).array[0]); INT((**choose(1))());
    INT(&*p == p);
    struct holder a, b = a = make(7);
    INT((a = b).array[1]); INT(sizeof(0, a.array)); INT(sizeof &a.array); INT(*(&a.array + 1) - a.array);
    INT(sizeof(i++)); INT(i);
    REAL(total(2, 1, a, 0.5L, 2, b, 0.25L)); INT(sizeof tentative); INT(duff(5)); INT(duff(8));
    long double l = 3;
    REAL(l++ / 2); REAL(-l); INT(l > 3); INT(!l); INT((unsigned long)(l * 0x1p61L) >> 60); REAL((long double)-1UL);
    {
        extern int shared;
        enum { i = 9, j = i + 1 };
        struct holder;
        struct holder { char c; } own;
        INT(shared + j + sizeof own);
    }
    if (sizeof(enum { IN_CONDITION = 4 })) INT(IN_CONDITION);
    int x = 1, y = x++, z = (x = y = x + 1, x + y);
    INT(x * 100 + y * 10 + z);
}
