// Press Run, or move the cursor to see the code of each line.
#include <stdio.h>

int is_prime(int n) {
    for (int d = 2; d * d <= n; d++)
        if (n % d == 0)
            return 0;
    return n >= 2;
}

int main(void) {
    for (int n = 1; n < 50; n++)
        if (is_prime(n))
            printf("%d ", n);
    printf("\n");
}
