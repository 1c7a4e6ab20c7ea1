/* General utilities (C17 7.22). */
#ifndef __SVM_STDLIB_H
#define __SVM_STDLIB_H

#define __need_size_t
#define __need_wchar_t
#define __need_NULL
#include <stddef.h>

#include <bits/features.h>

typedef struct {
    int quot, rem;
} div_t;
typedef struct {
    long quot, rem;
} ldiv_t;

#define EXIT_FAILURE 1
#define EXIT_SUCCESS 0
#define RAND_MAX 2147483647
#define MB_CUR_MAX ((size_t)4)

double atof(const char *);
int atoi(const char *);
long atol(const char *);
double strtod(const char *__restrict, char **__restrict);
long strtol(const char *__restrict, char **__restrict, int);
unsigned long strtoul(const char *__restrict, char **__restrict, int);

int rand(void);
void srand(unsigned);

void *malloc(size_t) __attribute__((__malloc__));
void *calloc(size_t, size_t) __attribute__((__malloc__));
void *realloc(void *, size_t);
void free(void *);

void abort(void) __attribute__((__noreturn__));
void exit(int) __attribute__((__noreturn__));
int atexit(void (*)(void));
char *getenv(const char *);
int system(const char *);

void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));

int abs(int);
long labs(long);
div_t div(int, int);
ldiv_t ldiv(long, long);

int mblen(const char *, size_t), mbtowc(wchar_t *__restrict, const char *__restrict, size_t), wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *__restrict, const char *__restrict, size_t);
size_t wcstombs(char *__restrict, const wchar_t *__restrict, size_t);

#ifdef __SVM_C99
typedef struct {
    long long quot, rem;
} lldiv_t;
long long atoll(const char *);
float strtof(const char *__restrict, char **__restrict);
long double strtold(const char *__restrict, char **__restrict);
long long strtoll(const char *__restrict, char **__restrict, int);
unsigned long long strtoull(const char *__restrict, char **__restrict, int);
void _Exit(int) __attribute__((__noreturn__));
long long llabs(long long);
lldiv_t lldiv(long long, long long);
#endif

#ifdef __SVM_C11
void *aligned_alloc(size_t, size_t) __attribute__((__malloc__));
void quick_exit(int) __attribute__((__noreturn__));
int at_quick_exit(void (*)(void));
#endif

#ifdef __SVM_POSIX
#include <alloca.h>
#include <bits/status.h>
#include <sys/types.h>
int posix_memalign(void **, size_t, size_t);
void *reallocarray(void *, size_t, size_t);
int setenv(const char *, const char *, int), unsetenv(const char *), putenv(char *);
int mkstemp(char *);
char *realpath(const char *__restrict, char *__restrict);
long random(void), lrand48(void);
double drand48(void);
void srandom(unsigned), srand48(long);
int rand_r(unsigned *), getsubopt(char **__restrict, char *const *__restrict, char **__restrict);
#endif

#ifdef __SVM_XOPEN
char *mktemp(char *), *mkdtemp(char *), *gcvt(double, int, char *);
double erand48(unsigned short[3]);
long mrand48(void), nrand48(unsigned short[3]), jrand48(unsigned short[3]);
#endif

#ifdef __SVM_MISC
unsigned arc4random(void), arc4random_uniform(unsigned);
void arc4random_buf(void *, size_t);
int clearenv(void), getloadavg(double[], int);
#endif

#ifdef _GNU_SOURCE
void qsort_r(void *, size_t, size_t, int (*)(const void *, const void *, void *), void *);
#endif

#ifdef _GNU_SOURCE
#include <bits/locale_type.h>
double strtod_l(const char *__restrict, char **__restrict, locale_t);
float strtof_l(const char *__restrict, char **__restrict, locale_t);
#endif

#endif
