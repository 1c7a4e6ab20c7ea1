/* The source of the other files here. It keeps something in each place that a stored format has to describe. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct point { float x; double y; unsigned tag : 3; };
struct node { struct node *next; char *name; };

static jmp_buf escape;
static const char *const names[] = {"zero", "one", "two", "three", "four"};
static short table[40];
long counter = -5;

static int compare(const void *a, const void *b) { return *(const short *)a - *(const short *)b; }

__attribute__((noinline)) static struct point turn(struct point p) {
    return (struct point){(float)-p.y, p.x, p.tag + 1};
}

static long sum(int count, ...) {
    va_list list;
    va_start(list, count);
    long total = 0;
    while (count--) total += va_arg(list, long);
    va_end(list);
    return total;
}

static unsigned mix(unsigned hash, int step) {
    switch (step % 6) {
    case 0: return hash * 31 + 7;
    case 1: return hash ^ hash >> 5;
    case 2: return hash << 3 | hash >> 29;
    case 3: return hash / 3 + hash % 11;
    case 4: return hash + __builtin_popcount(hash);
    default: return ~hash;
    }
}

/* The snapshot was taken in this loop, under several frames. */
static void descend(int depth, unsigned hash) {
    char scratch[depth + 8];
    snprintf(scratch, sizeof scratch, "at %d", depth);
    if (depth) descend(depth - 1, hash + strlen(scratch));
    for (int step = 0; step < 20000; step++) hash = mix(hash, step);
    printf("%s: %u\n", scratch, hash);
    longjmp(escape, 2);
}

int main(void) {
    struct node *volatile list = NULL;
    for (int i = 0; i < 5; i++) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){list, strdup(names[i])};
        list = node;
    }
    for (int i = 0; i < 40; i++) table[i] = (short)(i * 7919);
    qsort(table, 40, sizeof *table, compare);
    struct point p = turn((struct point){1.5f, sqrt(2.0 * -counter), 7});
    FILE *notes = tmpfile();
    fprintf(notes, "%d %d %.3f %.1f %u %ld\n", table[0], table[39], p.x, p.y, p.tag, sum(3, counter, 1L << 40, 2L));
    if (!setjmp(escape)) descend(3, 1);

    char line[80];
    rewind(notes);
    fputs(fgets(line, sizeof line, notes), stdout);
    for (struct node *node = list, *next; node; node = next) {
        printf("%s%c", node->name, (next = node->next) ? ' ' : '\n');
        free(node->name);
        free(node);
    }
    return 0;
}
