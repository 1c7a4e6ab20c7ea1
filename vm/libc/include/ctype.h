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

#ifdef __SVM_POSIX
#include <bits/locale_type.h>
int isalnum_l(int, locale_t), isalpha_l(int, locale_t), isblank_l(int, locale_t), iscntrl_l(int, locale_t);
int isdigit_l(int, locale_t), isgraph_l(int, locale_t), islower_l(int, locale_t), isprint_l(int, locale_t);
int ispunct_l(int, locale_t), isspace_l(int, locale_t), isupper_l(int, locale_t), isxdigit_l(int, locale_t);
int tolower_l(int, locale_t), toupper_l(int, locale_t);
#endif

#endif
