// Counts up to and including the largest `int`. Only a strict test would make the step safe.
#include <limits.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int last = INT_MAX - 1 + argc, steps = 0;
    for (int i = last - 3; i <= last; i++) // FAULT: overflow
        steps++;
    printf("%d\n", steps);
}
