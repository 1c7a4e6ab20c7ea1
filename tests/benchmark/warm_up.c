/* Prints the nanoseconds that each of twelve calls of one function takes. */
#include <stdio.h>
#include <time.h>

static char composite[20000];

__attribute__((noinline)) static int count_primes(int limit) {
    int count = 0;
    for (int n = 2; n < limit; n++) composite[n] = 0;
    for (int n = 2; n < limit; n++) {
        if (composite[n]) continue;
        count++;
        for (int multiple = 2 * n; multiple < limit; multiple += n) composite[multiple] = 1;
    }
    return count;
}

int main(void) {
    volatile int limit = sizeof composite, count = 0;
    long times[12];
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int call = 0; call < 12; call++) {
        clock_gettime(CLOCK_MONOTONIC, &start);
        count = count_primes(limit);
        clock_gettime(CLOCK_MONOTONIC, &end);
        times[call] = (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec;
    }
    for (int call = 0; call < 12; call++) printf("%ld\n", times[call]);
    return count != 2262;
}
