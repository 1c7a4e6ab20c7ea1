// Steps once more where the test has failed.
#include <limits.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int last = INT_MAX - 1 + argc, i = last - 3;
    while (i < last)
        i++;
    printf("%d\n", i + 1); // FAULT: overflow
}
