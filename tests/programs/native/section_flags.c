// targets: x86_64 riscv64 aarch64
// One section may hold constants with and without addresses.
#include <stdio.h>

struct entry { const char *name; long value; };
__attribute__((section("entries"), used)) static const struct entry unnamed = {0, 1};
__attribute__((section("entries"), used)) static const struct entry named = {"two", 2};
extern const struct entry __start_entries[], __stop_entries[];

int main(void) {
    long sum = 0;
    for (const struct entry *entry = __start_entries; entry < __stop_entries; entry++) sum += entry->value;
    printf("%ld\n", sum);
}
