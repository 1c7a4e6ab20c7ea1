// targets: x86_64 riscv64 aarch64
// flags: -frounding-math -lm
#include <fenv.h>
#include <stdio.h>

int main(void) {
    fesetround(FE_UPWARD);
    double parts[] = {1.0 / 3, -1.0 / 3};
    printf("%a %a\n", parts[0], parts[1]);
}
