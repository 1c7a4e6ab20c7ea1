// flags: -w
/* K&R definitions, implicit int and implicit declarations. */
static counter;
extern total;
total = 5;
*no_pointer;
const limit = 3;

add(a, b) { return a + b; }
double mixed(c, s, f, p, d) char c; short s; float f; char *p; double d; { return c + s + f + *p + d; }
narrow(c) unsigned char c; { return c; }
long with_prototype(short, float);
long with_prototype(s, f) short s; float f; { return s * f; }
last(n, a) int a[]; register n; { return a[n - 1]; }
struct pair { int x, y; };
struct pair swap(p) struct pair p; { struct pair q; q.x = p.y; q.y = p.x; return q; }
apply(f, x) int f(); { return f(x, x); }
no_value() { counter++; return; }
int later();
double (*pointer)() = mixed;

main(argc, argv) char **argv; {
    auto i = 2;
    register j;
    struct pair p = {1, 2};
    static a[] = {4, 5, 6};
    char buffer[20], *copy;
    j = add(i, total);
    printf("%d %g %d %ld %d\n", j, mixed(1, 2, 3.5f, "a", 0.25), narrow(0x1ff), with_prototype(3, 2.5), last(limit, a));
    printf("%d %d %g\n", swap(p).x, apply(add, 21), pointer(1, 1, 1.0, "", 1.0));
    no_value();
    afterwards(7);
    printf("%d %d %d\n", counter, later('a', 2.0f), undeclared(4));
    strcpy(buffer, "implicit");
    copy = malloc(strlen(buffer) + 1);
    memcpy(copy, buffer, 9);
    printf("%s %g %d %d\n", copy, sqrt(16.0), abs(-3), no_pointer == 0);
    {
        long *mismatched = a;
        int *back = mismatched;
        long number = back;
        back = number;
        printf("%d\n", back[1]);
    }
    exit(0);
}

void afterwards(n) { counter += n; }
int later(int c, double d) { return c + d; }
undeclared(n) { return n * n; }
