/* `optimize` makes the signed arithmetic of single functions wrap. */
#include <limits.h>
#include "show.h"

__attribute__((optimize("wrapv"))) static int grows(int n) { return n + 1 > n; }

#pragma GCC optimize ("O2", "-fwrapv")
static int doublings(int n) {
    int count = 0;
    for (; n > 0 && count < 99; n *= 2) count++;
    return count;
}
#pragma GCC reset_options

int main(void) {
    volatile int most = INT_MAX, one = 1;
    INT(grows(most)); INT(doublings(one));
}
