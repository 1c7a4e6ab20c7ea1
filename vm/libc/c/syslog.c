/* The system's log, for which standard error stands in. */
#define _GNU_SOURCE
#include <bits/internal.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <syslog.h>

static const char *name;
static int options, mask = LOG_UPTO(LOG_DEBUG);

void openlog(const char *new_name, int new_options, int) {
    name = new_name;
    options = new_options;
}

void closelog(void) { name = NULL; }

int setlogmask(int new_mask) {
    int before = mask;
    if (new_mask) mask = new_mask;
    return before;
}

void vsyslog(int priority, const char *format, va_list arguments) {
    if (!(mask & LOG_MASK(priority & LOG_DEBUG))) return;
    if (!(options & LOG_PERROR)) __svm_note("syslog writes to standard error");
    fputs(name ? name : program_invocation_short_name, stderr);
    if (options & LOG_PID) fprintf(stderr, "[%d]", OWN_PROCESS);
    fputs(": ", stderr);
    vfprintf(stderr, format, arguments);
    if (!*format || format[strlen(format) - 1] != '\n') fputc('\n', stderr);
}

void syslog(int priority, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsyslog(priority, format, arguments);
    va_end(arguments);
}
