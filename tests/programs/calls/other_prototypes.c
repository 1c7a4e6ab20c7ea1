// unchecked: bad-call
// targets: vm x86_64
// flags: -w
/* Old C calls functions through prototypes that disagree with their definitions. */
int printf();
int too_few() __asm__("takes_three"), too_many() __asm__("takes_one"), as_fixed(int, int, int) __asm__("variadic");
long wider(long) __asm__("takes_one");
double reordered(double, int) __asm__("mixed");

int takes_three(int a, int b, int c) { return a > 0 ? a : b + c; }
int takes_one(int a) { return a + 1; }
double mixed(int n, double x) { return n * x; }
int variadic(int count, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, count);
    int sum = 0;
    while (count--) sum += __builtin_va_arg(list, int);
    return sum;
}

int main() {
    int (*volatile pointer)() = takes_one;
    printf("%d %d %d %d\n", too_few(4), too_many(5, 6, 7.0), as_fixed(2, 10, 20), (int)wider(0x100000008));
    printf("%.1f %d\n", reordered(1.5, 3), pointer(1, 2));
}
