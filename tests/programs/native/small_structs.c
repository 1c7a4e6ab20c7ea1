// Structs that travel in registers: built, taken apart, changed in place and passed straight on.
#include <stdio.h>

#define KEPT __attribute__((noinline))

struct tagged { union { int number; int *counter; } as; long tag; };
struct vector { float x, y, z; };
struct mixed { signed char small; short medium; float real; };
struct pair { float real; int whole; };
struct text { char letters[11]; };

KEPT struct tagged share(struct tagged value) {
    if (value.tag < 0) ++*value.as.counter;
    else value.as.number *= -2;
    return value;
}

KEPT struct vector add(struct vector a, struct vector b) { return (struct vector){a.x + b.x, a.y + b.y, a.z + b.z}; }

KEPT struct mixed negate(struct mixed m) { return (struct mixed){-m.small, -m.medium, -m.real}; }

KEPT struct pair swap(struct pair p) { return (struct pair){p.whole, p.real}; }

KEPT struct text shout(struct text text, int at) {
    text.letters[at] -= 'a' - 'A';
    return text;
}

int main(int count, char **arguments) {
    (void)arguments;
    int counter = 0;
    struct tagged shared = {{.counter = &counter}, -count}, plain = {{.number = count}, count};
    struct vector sum = {0};
    struct text text = {"registers!"};
    for (int round = 0; round < 3 * count; round++) {
        shared = share(share(shared));
        plain = share(plain);
        sum = add(sum, add((struct vector){round, 0.5f, -1}, sum));
        text = shout(text, 4 * round);
    }
    struct mixed m = negate((struct mixed){count, 300 * count, 0.25f});
    struct pair p = swap(swap(swap((struct pair){-7.0f * count, -3})));
    printf("%d %d %g %g %g %s\n", counter, plain.as.number, sum.x, sum.y, sum.z, text.letters);
    printf("%d %d %g %g %ld\n", m.small, m.medium, m.real, p.real, (long)p.whole);
}
