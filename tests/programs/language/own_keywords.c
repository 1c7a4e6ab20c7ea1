/* Older code may define for itself the names that C23 took. */
#include <stdio.h>

typedef enum { false, true } bool;
static int nullptr = 3, constexpr = 4, thread_local = 5;
static int alignof(int x) { return x + 1; }
static int static_assert(int x) { return x + 2; }
struct alignas { int typeof_unqual; };

int main(void) {
    bool b = true;
    struct alignas alignas = {6};
    printf("%zu %d %d %d %d %d %d\n", sizeof b, nullptr, constexpr, thread_local, alignof(b), static_assert(1),
           alignas.typeof_unqual);
}
