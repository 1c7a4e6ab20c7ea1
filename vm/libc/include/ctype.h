/* Character handling (C17 7.4). */
#ifndef __SVM_CTYPE_H
#define __SVM_CTYPE_H

#include <bits/features.h>

int isalnum(int), isalpha(int), iscntrl(int), isdigit(int), isgraph(int);
int islower(int), isprint(int), ispunct(int), isspace(int), isupper(int), isxdigit(int);
int tolower(int), toupper(int);

#ifdef __SVM_C99
int isblank(int);
#endif

#ifdef __SVM_XOPEN
int isascii(int), toascii(int);
#endif

#endif
