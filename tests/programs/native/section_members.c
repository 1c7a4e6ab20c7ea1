// targets: x86_64 riscv64 aarch64
// External objects in a named section stay, although only the section leads to them.
#include <stdio.h>

int one __attribute__((section("registry"))) = 1;
int two __attribute__((section("registry"))) = 2;
extern int __start_registry[], __stop_registry[];

static void greet(void) { puts("early"); }
void (*early)(void) __attribute__((section(".init_array"))) = greet;

int main(void) {
    int sum = 0;
    for (int *member = __start_registry; member < __stop_registry; member++) sum += *member;
    printf("%d %d\n", one, sum);
    return 0;
}
