/* What a failed assertion calls. */
#include <stdio.h>

_Noreturn void abort(void);

_Noreturn void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
    abort();
}
