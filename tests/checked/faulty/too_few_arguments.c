// Sums one more argument than was passed.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int sum(int count, ...) {
    va_list numbers;
    va_start(numbers, count);
    int total = 0;
    for (int i = 0; i < count; i++)
        total += va_arg(numbers, int); // FAULT: bad-call
    va_end(numbers);
    return total;
}

int main(void) {
    printf("%d\n", sum(3, 1, 2));
}
