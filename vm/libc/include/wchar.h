/* Multibyte and wide character utilities (C17 7.29). */
#ifndef __SVM_WCHAR_H
#define __SVM_WCHAR_H

#define __need_NULL
#define __need_size_t
#define __need_wchar_t
#define __need_wint_t
#include <stddef.h>

#include <bits/features.h>
#include <bits/mbstate.h>

struct __svm_stream;
struct tm;

#define WCHAR_MIN (-2147483647 - 1)
#define WCHAR_MAX 2147483647
#define WEOF 0xffffffffU

int wprintf(const wchar_t *, ...), vwprintf(const wchar_t *, __builtin_va_list);
int fwprintf(struct __svm_stream *, const wchar_t *, ...);
int vfwprintf(struct __svm_stream *, const wchar_t *, __builtin_va_list);
int swprintf(wchar_t *, size_t, const wchar_t *, ...), vswprintf(wchar_t *, size_t, const wchar_t *, __builtin_va_list);
int wscanf(const wchar_t *, ...), vwscanf(const wchar_t *, __builtin_va_list);
int fwscanf(struct __svm_stream *, const wchar_t *, ...);
int vfwscanf(struct __svm_stream *, const wchar_t *, __builtin_va_list);
int swscanf(const wchar_t *, const wchar_t *, ...), vswscanf(const wchar_t *, const wchar_t *, __builtin_va_list);

wint_t fgetwc(struct __svm_stream *), getwc(struct __svm_stream *), getwchar(void), ungetwc(wint_t, struct __svm_stream *);
wint_t fputwc(wchar_t, struct __svm_stream *), putwc(wchar_t, struct __svm_stream *), putwchar(wchar_t);
wchar_t *fgetws(wchar_t *, int, struct __svm_stream *);
int fputws(const wchar_t *, struct __svm_stream *), fwide(struct __svm_stream *, int);

float wcstof(const wchar_t *, wchar_t **);
double wcstod(const wchar_t *, wchar_t **);
long double wcstold(const wchar_t *, wchar_t **);
long wcstol(const wchar_t *, wchar_t **, int);
long long wcstoll(const wchar_t *, wchar_t **, int);
unsigned long wcstoul(const wchar_t *, wchar_t **, int);
unsigned long long wcstoull(const wchar_t *, wchar_t **, int);

wchar_t *wcscpy(wchar_t *, const wchar_t *), *wcsncpy(wchar_t *, const wchar_t *, size_t);
wchar_t *wcscat(wchar_t *, const wchar_t *), *wcsncat(wchar_t *, const wchar_t *, size_t);
wchar_t *wmemcpy(wchar_t *, const wchar_t *, size_t), *wmemmove(wchar_t *, const wchar_t *, size_t);
wchar_t *wmemset(wchar_t *, wchar_t, size_t), *wmemchr(const wchar_t *, wchar_t, size_t);
int wcscmp(const wchar_t *, const wchar_t *), wcsncmp(const wchar_t *, const wchar_t *, size_t);
int wcscoll(const wchar_t *, const wchar_t *), wmemcmp(const wchar_t *, const wchar_t *, size_t);
size_t wcsxfrm(wchar_t *, const wchar_t *, size_t), wcslen(const wchar_t *);
size_t wcsspn(const wchar_t *, const wchar_t *), wcscspn(const wchar_t *, const wchar_t *);
wchar_t *wcschr(const wchar_t *, wchar_t), *wcsrchr(const wchar_t *, wchar_t);
wchar_t *wcspbrk(const wchar_t *, const wchar_t *), *wcsstr(const wchar_t *, const wchar_t *);
wchar_t *wcstok(wchar_t *, const wchar_t *, wchar_t **);
size_t wcsftime(wchar_t *, size_t, const wchar_t *, const struct tm *);

wint_t btowc(int);
int wctob(wint_t), mbsinit(const mbstate_t *);
size_t mbrlen(const char *, size_t, mbstate_t *), mbrtowc(wchar_t *, const char *, size_t, mbstate_t *);
size_t wcrtomb(char *, wchar_t, mbstate_t *);
size_t mbsrtowcs(wchar_t *, const char **, size_t, mbstate_t *), wcsrtombs(char *, const wchar_t **, size_t, mbstate_t *);

#ifdef __SVM_POSIX
typedef struct __svm_stream FILE;
wchar_t *wcsdup(const wchar_t *);
wchar_t *wcpcpy(wchar_t *, const wchar_t *), *wcpncpy(wchar_t *, const wchar_t *, size_t);
size_t mbsnrtowcs(wchar_t *, const char **, size_t, size_t, mbstate_t *), wcsnrtombs(char *, const wchar_t **, size_t, size_t, mbstate_t *);
size_t wcsnlen(const wchar_t *, size_t);
int wcscasecmp(const wchar_t *, const wchar_t *), wcsncasecmp(const wchar_t *, const wchar_t *, size_t);
int wcwidth(wchar_t), wcswidth(const wchar_t *, size_t);
#endif

#ifdef __SVM_POSIX
#include <bits/locale_type.h>
int wcscoll_l(const wchar_t *, const wchar_t *, locale_t), wcscasecmp_l(const wchar_t *, const wchar_t *, locale_t);
int wcsncasecmp_l(const wchar_t *, const wchar_t *, size_t, locale_t);
size_t wcsxfrm_l(wchar_t *, const wchar_t *, size_t, locale_t);
#endif

#endif
