// targets: x86_64 riscv64 aarch64
// An always_inline function is inlined at every level, so it has its caller's frame.
#include <stdio.h>
#include <string.h>

#define FORCED static inline __attribute__((always_inline))

FORCED void *frame(void) { return __builtin_frame_address(0); }
FORCED void *nested_frame(void) { return frame(); }
FORCED void *return_address(void) { return __builtin_return_address(0); }

FORCED char *copy_on_stack(const char *text) { return strcpy(__builtin_alloca(strlen(text) + 1), text); }

FORCED int last_of_array(int length) {
    volatile char array[length];
    array[length - 1] = 1;
    if (length % 2) return array[length - 1];
    return 2 * array[length - 1];
}

__attribute__((noinline)) static int returns_to_the_same_place(void) {
    return return_address() == __builtin_return_address(0);
}

int main(void) {
    printf("%d %d\n", frame() == __builtin_frame_address(0), nested_frame() == frame());
    printf("%d\n", returns_to_the_same_place());
    char *first = copy_on_stack("first"), *second = copy_on_stack("second");
    printf("%s %s\n", first, second);
    // Each array is freed when its function returns, or the stack would overflow.
    int sum = 0;
    for (int i = 0; i < 1000; i++) sum += last_of_array(100000 + i);
    printf("%d\n", sum);
}
