// A variable that is not changed between setjmp and longjmp keeps its value, even if it was copied from one that is.
#include <setjmp.h>
#include <stdio.h>

static jmp_buf back;

__attribute__((noinline)) static int next(void) {
    static int calls;
    return ++calls * 10;
}

__attribute__((noinline)) static void check(int value) {
    if (value > 40) longjmp(back, 1);
}

static int value_at_setjmp(void) {
    for (;;) {
        int value = next();
        if (value == 20 || value == 25) {
            int saved = value;
            if (setjmp(back)) return saved;
        }
        check(value);
    }
}

// The same with a second setjmp, which every trip makes.
static int value_at_first_setjmp(void) {
    static jmp_buf unused;
    for (;;) {
        int value = next();
        if (value == 70 || value == 75) {
            int saved = value;
            if (setjmp(back)) return saved;
        }
        if (setjmp(unused)) return -1;
        check(value - 60);
    }
}

int main(void) {
    printf("%d\n", value_at_setjmp());
    printf("%d\n", value_at_first_setjmp());
    return 0;
}
