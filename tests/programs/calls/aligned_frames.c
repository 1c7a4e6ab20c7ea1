/* Over-aligned locals, arguments and alloca, in frames at many depths. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

typedef struct { _Alignas(64) int value; } wide;

static int misaligned(void *address, int align) {
    void *volatile opaque = address;
    return (uintptr_t)opaque % align != 0;
}
__attribute__((noinline)) static wide next(wide w, ...) {
    va_list list;
    va_start(list, w);
    w.value += va_arg(list, wide).value + 1000 * misaligned(&w, 64);
    va_end(list);
    return w;
}
static int nest(int depth) {
    _Alignas(256) char buffer[3] = {depth};
    _Alignas(32) char run[depth + 1];
    wide w = {depth};
    int faults = misaligned(buffer, 256) + misaligned(run, 32);
    return next(w, w).value + 1000 * faults + (depth ? nest(depth - 1) : 0) + buffer[0];
}

int main(void) { printf("%d\n", nest(9)); }
