/* POSIX's further string functions. */
#ifndef __SVM_STRINGS_H
#define __SVM_STRINGS_H

#define __need_size_t
#include <stddef.h>

int strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t);
int bcmp(const void *, const void *, size_t), ffs(int);
char *index(const char *, int), *rindex(const char *, int);
void bcopy(const void *, void *, size_t), bzero(void *, size_t);

#include <bits/features.h>

#ifdef __SVM_POSIX
#include <bits/locale_type.h>
int strcasecmp_l(const char *, const char *, locale_t), strncasecmp_l(const char *, const char *, size_t, locale_t);
#endif

#endif
