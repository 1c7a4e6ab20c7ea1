/* Multiples of a loop's counter, which strength reduction turns into additions. They are hashed through a function
   that is not inlined, so that the loops stay. */
#include <limits.h>
#include <stdio.h>

static unsigned hash;
static volatile int one = 1;
static int table[200];

__attribute__((noinline)) static void use(unsigned value) { hash = hash * 31 + value; }

static void show(const char *name) {
    printf("%s %u\n", name, hash);
    hash = 0;
}

int main(void) {
    int n = 100 * one, k = 7 * one, last = 0;
    for (int i = 0; i < 50; i++) use(i * 50 + 3);
    show("textbook");
    for (int i = 90; i >= -30; i -= 7) use(5 - i * 11);
    show("downwards");
    for (int i = -40; i <= 60; i += 3) use(i * -9);
    show("negative");
    for (int i = 0; i < 100; i++) use((unsigned)i * 100000000u + 1);
    show("wrapping");
    for (int i = 0; i < 100; i++) use(i * 21691754);
    show("the step after the last wraps");
    for (int i = INT_MAX - 100; i < INT_MAX; i++) use((unsigned)i * 3u);
    show("at the top");
    for (unsigned i = -50u; i != 50; i++) use(i * 12345u);
    show("the counter wraps");
    for (int i = k; i < n; i += 2) use((i + k) * n - k);
    show("variable factor");
    for (int i = 0; i < n; i++) table[i] = i * 13 + 1, use(table[i / 2]);
    show("beside an address");
    for (long i = 0; i < n; i++) use((unsigned)(i + 0xfffffff0) * 77u + (unsigned)i * 5u);
    show("truncated");
    for (int i = 0; i < 60; i++) {
        last = i * 6;
        if (last + 1 > 200 * one) break;
        use(last + 2);
    }
    use(last);
    show("used after a break");
    for (int i = 0; i < 40; i++)
        for (int j = 0; j < 40; j++) use(i * 40 + j * 3);
    show("nested");
    int i = 0;
    for (; i < 70; i++) use((i + 1) * 9);
    use(i);
    show("the counter is used afterwards");
}
