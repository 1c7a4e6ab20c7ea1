// targets: x86_64 riscv64 aarch64
// flags: -O2
// What __builtin_object_size and __builtin_constant_p say once a call is inlined.
#include <stdio.h>
#include <stdlib.h>

#define WRAPPER extern inline __attribute__((always_inline, gnu_inline))
WRAPPER long whole(void *p) { return __builtin_object_size(p, 0); }
WRAPPER long member(void *p) { return __builtin_object_size(p, 1); }
WRAPPER long dynamic(void *p) { return __builtin_dynamic_object_size(p, 0); }
WRAPPER int is_known(int x) { return __builtin_constant_p(x + 1); }

struct record { char name[10]; int age; char tail[4]; } record;
struct record *volatile somewhere = &record;
volatile int seven = 7;

int main(void) {
    char local[20], *heap = malloc(30), *sized = malloc(seven * 3);
    struct record *unknown = somewhere;
    printf("%ld %ld %ld\n", whole(local + 5), whole(heap + 1), whole(unknown));
    printf("%ld %ld %ld\n", whole(record.name), member(record.name + 2), member(unknown->tail));
    printf("%ld %ld\n", dynamic(sized + 1), dynamic(local + seven));
    printf("%d %d\n", is_known(3), is_known(seven));
    printf("%zu %zu\n", __builtin_object_size(&record.age, 1), __builtin_object_size(unknown, 2));
    free(heap), free(sized);
}
