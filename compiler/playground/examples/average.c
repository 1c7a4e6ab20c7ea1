// Reads the numbers in Input. Its argument is how many decimals to print.
#include <stdio.h>
#include <stdlib.h>
#include "tally.h"

int main(int argc, char **argv) {
    struct tally tally = {0};
    for (double x; scanf("%lf", &x) == 1;)
        tally_add(&tally, x);
    int decimals = argc > 1 ? atoi(argv[1]) : 1;
    printf("%.*f\n", decimals, tally.sum / tally.count);
}
