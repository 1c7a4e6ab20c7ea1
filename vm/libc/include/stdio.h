/* Input and output (C17 7.21). */
#ifndef __SVM_STDIO_H
#define __SVM_STDIO_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>

#include <bits/features.h>
#include <bits/seek.h>

typedef struct __svm_stream FILE;
typedef struct {
    long __offset;
} fpos_t;

#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
#define BUFSIZ 8192
#define EOF (-1)
#define FOPEN_MAX 16
#define FILENAME_MAX 4096
#define L_tmpnam 20
#define TMP_MAX 238328

extern FILE *const stdin, *const stdout, *const stderr;
#define stdin stdin
#define stdout stdout
#define stderr stderr

int remove(const char *);
int rename(const char *, const char *);
FILE *tmpfile(void);
char *tmpnam(char *);
FILE *fopen(const char *__restrict, const char *__restrict);
FILE *freopen(const char *__restrict, const char *__restrict, FILE *__restrict);
int fclose(FILE *), fflush(FILE *);
void setbuf(FILE *__restrict, char *__restrict);
int setvbuf(FILE *__restrict, char *__restrict, int, size_t);

#define __SVM_FORMAT(kind, at, first) __attribute__((__format__(kind, at, first)))
int printf(const char *__restrict, ...) __SVM_FORMAT(__printf__, 1, 2);
int fprintf(FILE *__restrict, const char *__restrict, ...) __SVM_FORMAT(__printf__, 2, 3);
int sprintf(char *__restrict, const char *__restrict, ...) __SVM_FORMAT(__printf__, 2, 3);
int vprintf(const char *__restrict, __builtin_va_list);
int vfprintf(FILE *__restrict, const char *__restrict, __builtin_va_list);
int vsprintf(char *__restrict, const char *__restrict, __builtin_va_list);
int scanf(const char *__restrict, ...) __SVM_FORMAT(__scanf__, 1, 2);
int fscanf(FILE *__restrict, const char *__restrict, ...) __SVM_FORMAT(__scanf__, 2, 3);
int sscanf(const char *__restrict, const char *__restrict, ...) __SVM_FORMAT(__scanf__, 2, 3);

int fgetc(FILE *), getc(FILE *), getchar(void), ungetc(int, FILE *);
int fputc(int, FILE *), putc(int, FILE *), putchar(int);
char *fgets(char *__restrict, int, FILE *__restrict);
int fputs(const char *__restrict, FILE *__restrict), puts(const char *);
size_t fread(void *__restrict, size_t, size_t, FILE *__restrict);
size_t fwrite(const void *__restrict, size_t, size_t, FILE *__restrict);

int fgetpos(FILE *__restrict, fpos_t *__restrict), fsetpos(FILE *, const fpos_t *);
int fseek(FILE *, long, int);
long ftell(FILE *);
void rewind(FILE *), clearerr(FILE *), perror(const char *);
int feof(FILE *), ferror(FILE *);

#ifdef __SVM_C99
int snprintf(char *__restrict, size_t, const char *__restrict, ...) __SVM_FORMAT(__printf__, 3, 4);
int vsnprintf(char *__restrict, size_t, const char *__restrict, __builtin_va_list);
int vscanf(const char *__restrict, __builtin_va_list);
int vfscanf(FILE *__restrict, const char *__restrict, __builtin_va_list);
int vsscanf(const char *__restrict, const char *__restrict, __builtin_va_list);
#endif

#ifdef __SVM_POSIX
#include <bits/types.h>
FILE *fdopen(int, const char *);
int fileno(FILE *), fseeko(FILE *, off_t, int);
off_t ftello(FILE *);
ssize_t getline(char **__restrict, size_t *__restrict, FILE *__restrict);
ssize_t getdelim(char **__restrict, size_t *__restrict, int, FILE *__restrict);
int dprintf(int, const char *__restrict, ...) __SVM_FORMAT(__printf__, 2, 3);
int vdprintf(int, const char *__restrict, __builtin_va_list);
int asprintf(char **__restrict, const char *__restrict, ...) __SVM_FORMAT(__printf__, 2, 3);
int vasprintf(char **__restrict, const char *__restrict, __builtin_va_list);
int getc_unlocked(FILE *), getchar_unlocked(void), putc_unlocked(int, FILE *), putchar_unlocked(int);
FILE *fmemopen(void *__restrict, size_t, const char *__restrict), *open_memstream(char **, size_t *);
FILE *popen(const char *, const char *);
int pclose(FILE *), renameat(int, const char *, int, const char *);
void flockfile(FILE *), funlockfile(FILE *);
#endif

#ifdef __SVM_MISC
#define P_tmpdir "/tmp"
void setlinebuf(FILE *), setbuffer(FILE *__restrict, char *__restrict, size_t);
#endif

#endif
