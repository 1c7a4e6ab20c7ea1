/* What the signals are called. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

char *strsignal(int number) {
    static const char *const names[NSIG] = {
        NULL, "Hangup", "Interrupt", "Quit", "Illegal instruction", "Trace/breakpoint trap", "Aborted", "Bus error",
        "Floating point exception", "Killed", "User defined signal 1", "Segmentation fault", "User defined signal 2",
        "Broken pipe", "Alarm clock", "Terminated", "Stack fault", "Child exited", "Continued", "Stopped (signal)",
        "Stopped", "Stopped (tty input)", "Stopped (tty output)", "Urgent I/O condition", "CPU time limit exceeded",
        "File size limit exceeded", "Virtual timer expired", "Profiling timer expired", "Window changed",
        "I/O possible", "Power failure", "Bad system call",
    };
    static char unknown[32];
    if (number > 0 && number < NSIG) return (char *)names[number];
    sprintf(unknown, "Unknown signal %d", number);
    return unknown;
}

void psignal(int number, const char *prefix) {
    int has_prefix = prefix && *prefix;
    fprintf(stderr, "%s%s%s\n", has_prefix ? prefix : "", has_prefix ? ": " : "", strsignal(number));
}
