/* The part of POSIX that portable libraries assume. */
#ifndef __SVM_UNISTD_H
#define __SVM_UNISTD_H

#include <bits/seek.h>
#include <sys/types.h>

typedef long intptr_t;

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define F_OK 0
#define X_OK 1
#define W_OK 2
#define R_OK 4
#define _SC_CLK_TCK 2
#define _SC_OPEN_MAX 4
#define _SC_PAGESIZE 30
#define _SC_PAGE_SIZE _SC_PAGESIZE
#define _SC_NPROCESSORS_CONF 83
#define _SC_NPROCESSORS_ONLN 84

ssize_t read(int, void *, size_t), write(int, const void *, size_t);
ssize_t pread(int, void *, size_t, off_t), pwrite(int, const void *, size_t, off_t);
off_t lseek(int, off_t, int);
int close(int), isatty(int), fsync(int), fdatasync(int), ftruncate(int, off_t), dup(int), dup2(int, int);
int unlink(const char *), rmdir(const char *), access(const char *, int), chdir(const char *);
ssize_t readlink(const char *__restrict, char *__restrict, size_t);
char *getcwd(char *, size_t);
unsigned sleep(unsigned);
int usleep(useconds_t);
long sysconf(int);
pid_t getpid(void);
void _exit(int) __attribute__((__noreturn__));

extern char *optarg;
extern int optind, opterr, optopt;
int getopt(int, char *const[], const char *);

#endif
