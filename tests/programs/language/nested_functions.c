// Nested functions reach the variables of the right call of each function around them.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static int levels(int depth, char mark) {
    int sum = 0, length = depth + 2, squares[length];
    struct { long a, b; } pair = {depth, 1};
    auto int is_odd(int n);
    int is_even(int n) { return n == 0 || is_odd(n - 1); }
    int is_odd(int n) { return sum++, n != 0 && is_even(n - 1); }
    void fill(int from) {
        int here = from * from;
        void store(void) { squares[from] = here + pair.b + mark; }
        if (from + 1 < (int)(sizeof squares / sizeof *squares)) fill(from + 1);
        store();
    }
    void add(int count, ...) {
        va_list list;
        va_start(list, count);
        while (count--) sum += va_arg(list, int);
        va_end(list);
    }
    fill(0);
    int inner = depth ? levels(depth - 1, mark + 1) : 0;
    int evenness = is_even(length);
    add(3, squares[0], squares[length - 1], evenness);
    return 100 * inner + sum;
}

int main(void) {
    int numbers[] = {3, 1, 2}, closed = 0;
    int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
    qsort(numbers, 3, sizeof(int), compare);
    {
        void close(int *amount) { closed += *amount; }
        __attribute__((cleanup(close))) int amount = 7;
    }
    printf("%d %d%d%d %d\n", levels(2, 1), numbers[0], numbers[1], numbers[2], closed);
}
