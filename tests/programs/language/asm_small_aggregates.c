// A struct or union in a register takes only its own bytes back from an `asm` statement.
#include <stdio.h>

union word { int number; char bytes[4]; };
struct half { char low, high; };

int main(void) {
    union word words[2] = {{1}, {2}};
    __asm__("" : "=r"(words[0]) : "0"(7));
    printf("%d %d\n", words[0].number, words[1].number);

    struct half halves[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
    __asm__("" : "=r"(halves[0]) : "0"(halves[3]));
    printf("%d %d %d %d\n", halves[0].low, halves[0].high, halves[1].low, halves[2].high);
}
