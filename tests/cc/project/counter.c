/* The shared library: its data, its thread-local and its function's address must be the program's too. */
#include "counter.h"

int counter_total = 100;
_Thread_local int counter_calls;
static _Thread_local int last;

int counter_add(int amount) {
    counter_calls++;
    counter_total += amount + last;
    last = amount;
    return counter_total;
}

int (*counter_adder(void))(int) { return counter_add; }
