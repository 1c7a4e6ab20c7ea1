/* Seeded numbers, and a digest that stands for a great deal of output. -DSHOW prints it all. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static unsigned long state = 88172645463325252UL, digest;

static unsigned long next(void) {
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

#define PICK(choices) ((choices)[next() % (sizeof(choices) / sizeof *(choices))])

static void note(const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    digest += (unsigned long)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *c = text; *c; c++) digest = (digest ^ (unsigned char)*c) * 1099511628211UL;
#ifdef SHOW
    printf("%s: %s\n", format, text);
#endif
}

static void report(const char *what) {
    printf("%s %016lx\n", what, digest);
    digest = 0;
}
