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
#define _POSIX_VERSION 200809L
#define _POSIX_THREADS 200809L
#define _PC_NAME_MAX 3
#define _PC_PATH_MAX 4
#define _SC_ARG_MAX 0
#define _SC_CLK_TCK 2
#define _SC_OPEN_MAX 4
#define _SC_PAGESIZE 30
#define _SC_PAGE_SIZE _SC_PAGESIZE
#define _SC_LINE_MAX 43
#define _SC_IOV_MAX 60
#define _SC_GETGR_R_SIZE_MAX 69
#define _SC_GETPW_R_SIZE_MAX 70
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
int link(const char *, const char *), symlink(const char *, const char *), truncate(const char *, off_t), fchdir(int);
int chown(const char *, uid_t, gid_t), lchown(const char *, uid_t, gid_t), fchown(int, uid_t, gid_t);
int unlinkat(int, const char *, int), faccessat(int, const char *, int, int), symlinkat(const char *, int, const char *);
int linkat(int, const char *, int, const char *, int), fchownat(int, const char *, uid_t, gid_t, int);
ssize_t readlinkat(int, const char *__restrict, char *__restrict, size_t);
long sysconf(int), pathconf(const char *, int), fpathconf(int, int);
int getpagesize(void), getdtablesize(void), gethostname(char *, size_t), getentropy(void *, size_t);
pid_t getpid(void), getppid(void), getpgrp(void);
uid_t getuid(void), geteuid(void);
gid_t getgid(void), getegid(void);
int getgroups(int, gid_t[]);
char *getlogin(void);
int getlogin_r(char *, size_t);
pid_t getpgid(pid_t), getsid(pid_t);
void swab(const void *__restrict, void *__restrict, ssize_t);
void _exit(int) __attribute__((__noreturn__));

extern char *optarg;
extern int optind, opterr, optopt;
int getopt(int, char *const[], const char *);

#ifdef _GNU_SOURCE
extern char **environ;
#endif

/* The sandbox cannot offer these. */
pid_t fork(void), vfork(void), setsid(void);
int execl(const char *, const char *, ...), execle(const char *, const char *, ...), execlp(const char *, const char *, ...);
int execv(const char *, char *const[]), execvp(const char *, char *const[]), execve(const char *, char *const[], char *const[]);
int pipe(int[2]), pause(void), nice(int), chroot(const char *), setpgid(pid_t, pid_t);
int setuid(uid_t), seteuid(uid_t), setgid(gid_t), setegid(gid_t);
unsigned alarm(unsigned);
char *ttyname(int);
int ttyname_r(int, char *, size_t), tcsetpgrp(int, pid_t), fexecve(int, char *const[], char *const[]);
pid_t tcgetpgrp(int);

#endif
