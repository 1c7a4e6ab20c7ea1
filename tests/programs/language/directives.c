// flags: -w
#include "show.h"
#include "once.h"
#include "once.h"
#include_next <stdlib.h>

#define VALUE 1
#pragma push_macro("VALUE")
#undef VALUE
#define VALUE 2
static const int inner = VALUE;
_Pragma("pop_macro(\"VALUE\")")
%:define JOIN(a, b) a %:%: b
#define COUNT(first, rest...) count(first, ##rest, 0)
#define HEADER <limits.h>
#include HEADER

static int count(int first, ...) { return first; }
inline __attribute__((always_inline)) int only_inline(int n) { return n + 1; }

int main(void) {
    INT(declared_once); INT(VALUE * 10 + inner); INT(JOIN(1, 2)); INT(COUNT(3)); INT(CHAR_BIT); INT(abs(-1));
    INT(__COUNTER__ + __COUNTER__); INT(__INCLUDE_LEVEL__); INT(only_inline(1));
#if __has_include("once.h") && !__has_include(<absent.h>) && -1 > 0u && 'a' == 97
#line 500 "renamed.c"
    INT(__LINE__); TEXT(__FILE__);
#endif
}
