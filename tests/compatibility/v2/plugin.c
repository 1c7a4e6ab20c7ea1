/* svc build plugin.c -o plugin.bc
 * plugin.snapshot was taken while scale(2, 0.5) waited for the result of `factor`, with a stack of 4,096 bytes. */
struct point { int x; double y; };

__attribute__((import_name("factor"))) int factor(void);

__attribute__((export_name("last"))) struct point last;

__attribute__((export_name("scale"))) int scale(int x, double y) {
    int by = factor();
    last = (struct point){x * by, y * by};
    return by + 1;
}
