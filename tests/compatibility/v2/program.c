/* The source of this folder's files. Each uses what version 2 of the quadruples added.
 *   svc build -t vm -g -Os --emit ir program.c -o program.ir
 *   svc cc --target=vm -O2 -g -fstrict-aliasing -ffast-math -c program.c -o program.o
 *   svc cc --target=vm --check -c program.c -o checked.o
 *   svc build -t x86_64 -O2 -fstack-protector-all --emit ir program.c -o x86_64.ir */
int printf(const char *, ...);

typedef int four __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));

static int values[50];

__attribute__((noinline)) static int add(int *restrict to, const short *from, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += to[i] += from[i] < 0 ? -from[i] : from[i] * 3;
    return sum;
}

int main(int argc, char **argv) {
    short steps[50];
    for (int i = 0; i < 50; i++)
        steps[i] = i * argc - 20;
    int sum = add(values, steps, 48 + argc);
    four a = {sum, 2, 3, argc}, b = __builtin_shuffle(a << 2, (four){3, 2, 1, 0}) > a;
    floats halves = __builtin_convertvector(a + b, floats) / 2;
#ifdef __x86_64__
    halves = __builtin_svc_machine("maxps", (floats *)0, halves, halves);
#endif
    printf("%d %g %g %d\n", sum, halves[0], halves[3], (int)__builtin_object_size(steps + 10, 0));
}
