/* String handling (C17 7.24). */
#ifndef __SVM_STRING_H
#define __SVM_STRING_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>

#include <bits/features.h>

void *memcpy(void *__restrict, const void *__restrict, size_t), *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t), *memchr(const void *, int, size_t);
int memcmp(const void *, const void *, size_t);
char *strcpy(char *__restrict, const char *__restrict), *strncpy(char *__restrict, const char *__restrict, size_t);
char *strcat(char *__restrict, const char *__restrict), *strncat(char *__restrict, const char *__restrict, size_t);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
int strcoll(const char *, const char *);
size_t strxfrm(char *__restrict, const char *__restrict, size_t);
char *strchr(const char *, int), *strrchr(const char *, int);
char *strpbrk(const char *, const char *), *strstr(const char *, const char *);
size_t strlen(const char *), strspn(const char *, const char *), strcspn(const char *, const char *);
char *strtok(char *__restrict, const char *__restrict), *strerror(int);

#ifdef __SVM_C23_OR_POSIX
char *strdup(const char *), *strndup(const char *, size_t);
void *memccpy(void *__restrict, const void *__restrict, int, size_t);
#endif

#ifdef __SVM_POSIX
#include <strings.h>
char *stpcpy(char *__restrict, const char *__restrict), *stpncpy(char *__restrict, const char *__restrict, size_t);
char *strtok_r(char *__restrict, const char *__restrict, char **__restrict), *strsep(char **, const char *);
size_t strnlen(const char *, size_t);
char *strsignal(int);
#ifdef _GNU_SOURCE
char *strerror_r(int, char *, size_t) __asm__("__svm_gnu_strerror_r");
#else
int strerror_r(int, char *, size_t);
#endif
#endif

#ifdef __SVM_MISC
void explicit_bzero(void *, size_t);
#endif

#ifdef _GNU_SOURCE
int strverscmp(const char *, const char *);
void *rawmemchr(const void *, int);
void *mempcpy(void *__restrict, const void *__restrict, size_t), *memrchr(const void *, int, size_t);
void *memmem(const void *, size_t, const void *, size_t);
char *strchrnul(const char *, int), *strcasestr(const char *, const char *);
#endif

#ifdef __SVM_POSIX
#include <bits/locale_type.h>
int strcoll_l(const char *, const char *, locale_t);
size_t strxfrm_l(char *__restrict, const char *__restrict, size_t, locale_t);
char *strerror_l(int, locale_t);
#endif

#endif
