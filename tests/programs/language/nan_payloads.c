/* The text given to __builtin_nan is read like an integer constant. */
#include <stdio.h>

static union { double number; unsigned long bits; } nans[] = {
    {__builtin_nan("")}, {__builtin_nan("0")}, {__builtin_nan("10")},
    {__builtin_nan("010")}, {__builtin_nan("0x10")}, {__builtin_nan("0X10")},
};

int main(void) {
    for (int i = 0; i < 6; i++) printf("%lx\n", nans[i].bits);
}
