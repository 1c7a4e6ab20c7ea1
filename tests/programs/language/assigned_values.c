/* The value of an assignment is what it stored, whether a call beside it runs before or after. */
#include <stdio.h>

struct big { int a, b, c, d, e; };

static struct big source, target, other;
static long double from, to;

static int change(void) { source.a++, from++; return 0; }
static int first(struct big value, int unused) { return value.a; }
static struct big *elsewhere(void) { change(); return &other; }

int main(void) {
    int passed = first(target = source, change());
    printf("%d\n", passed == target.a);
    long double sum = (to = from) + change();
    printf("%d\n", sum == to);
    *elsewhere() = target = source;
    printf("%d\n", other.a == target.a);
    change();
    other = target = source;
    printf("%d %d\n", other.a, target.a);
}
