/* GNU's messages, which start with the program's name. */
#ifndef __SVM_ERROR_H
#define __SVM_ERROR_H

extern unsigned error_message_count;
extern void (*error_print_progname)(void);

void error(int, int, const char *, ...) __attribute__((__format__(__printf__, 3, 4)));
void error_at_line(int, int, const char *, unsigned, const char *, ...) __attribute__((__format__(__printf__, 5, 6)));

#endif
