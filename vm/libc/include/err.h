/* BSD's messages, which start with the program's name. */
#ifndef __SVM_ERR_H
#define __SVM_ERR_H

void warn(const char *, ...) __attribute__((__format__(__printf__, 1, 2)));
void warnx(const char *, ...) __attribute__((__format__(__printf__, 1, 2)));
void vwarn(const char *, __builtin_va_list), vwarnx(const char *, __builtin_va_list);
void err(int, const char *, ...) __attribute__((__noreturn__, __format__(__printf__, 2, 3)));
void errx(int, const char *, ...) __attribute__((__noreturn__, __format__(__printf__, 2, 3)));
void verr(int, const char *, __builtin_va_list) __attribute__((__noreturn__));
void verrx(int, const char *, __builtin_va_list) __attribute__((__noreturn__));

#endif
