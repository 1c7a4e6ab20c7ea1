/* GNU's messages, which start with the program's name. */
#define _GNU_SOURCE
#include <errno.h>
#include <error.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned error_message_count;
void (*error_print_progname)(void);

static void report(int status, int cause, const char *file, unsigned line, const char *format, va_list arguments) {
    fflush(stdout);
    if (error_print_progname) error_print_progname();
    else fprintf(stderr, "%s:%s", program_invocation_name, file ? "" : " ");
    if (file) fprintf(stderr, "%s:%u: ", file, line);
    vfprintf(stderr, format, arguments);
    if (cause) fprintf(stderr, ": %s", strerror(cause));
    fputc('\n', stderr);
    error_message_count++;
    if (status) exit(status);
}

void error(int status, int cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(status, cause, NULL, 0, format, arguments);
    va_end(arguments);
}

void error_at_line(int status, int cause, const char *file, unsigned line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(status, cause, file, line, format, arguments);
    va_end(arguments);
}
