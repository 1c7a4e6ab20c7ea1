/* BSD's messages, which start with the program's name. */
#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern char *program_invocation_short_name;

static void report(const char *format, va_list arguments, int names_errno) {
    int error = errno;
    fprintf(stderr, "%s: ", program_invocation_short_name);
    if (format) vfprintf(stderr, format, arguments);
    if (names_errno) fprintf(stderr, "%s%s", format ? ": " : "", strerror(error));
    fputc('\n', stderr);
    errno = error;
}

void vwarn(const char *format, va_list arguments) { report(format, arguments, 1); }
void vwarnx(const char *format, va_list arguments) { report(format, arguments, 0); }

void verr(int status, const char *format, va_list arguments) {
    report(format, arguments, 1);
    exit(status);
}

void verrx(int status, const char *format, va_list arguments) {
    report(format, arguments, 0);
    exit(status);
}

void warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments, 1);
    va_end(arguments);
}

void warnx(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments, 0);
    va_end(arguments);
}

void err(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments, 1);
    exit(status);
}

void errx(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments, 0);
    exit(status);
}
