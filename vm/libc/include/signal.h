/* Signal handling (C17 7.14). A handler only runs for a signal that the program sends itself. */
#ifndef __SVM_SIGNAL_H
#define __SVM_SIGNAL_H

#include <bits/features.h>

typedef int sig_atomic_t;

#define SIG_DFL ((void (*)(int))0)
#define SIG_IGN ((void (*)(int))1)
#define SIG_ERR ((void (*)(int))-1)

#define SIGHUP 1
#define SIGINT 2
#define SIGQUIT 3
#define SIGILL 4
#define SIGTRAP 5
#define SIGABRT 6
#define SIGBUS 7
#define SIGFPE 8
#define SIGKILL 9
#define SIGUSR1 10
#define SIGSEGV 11
#define SIGUSR2 12
#define SIGPIPE 13
#define SIGALRM 14
#define SIGTERM 15
#define SIGCHLD 17
#define SIGCONT 18
#define SIGSTOP 19
#define SIGTSTP 20
#define SIGTTIN 21
#define SIGTTOU 22
#define SIGURG 23
#define SIGXCPU 24
#define SIGXFSZ 25
#define SIGVTALRM 26
#define SIGPROF 27
#define SIGWINCH 28
#define SIGSYS 31

/* As in glibc, this blocks a signal while its handler runs. The symbol `signal` does not, because stored objects leave
   their handlers by a siglongjmp that restores no mask. */
#ifdef __SVM_MISC
void (*signal(int, void (*)(int)))(int) __asm__("__svm_signal");
#else
void (*signal(int, void (*)(int)))(int);
#endif
int raise(int);

#ifdef __SVM_POSIX
#include <bits/types.h>

typedef unsigned sigset_t;

typedef struct {
    int si_signo, si_errno, si_code;
    pid_t si_pid;
    void *si_addr;
} siginfo_t;

struct sigaction {
    __extension__ union {
        void (*sa_handler)(int);
        void (*sa_sigaction)(int, siginfo_t *, void *);
    };
    sigset_t sa_mask;
    int sa_flags;
};

#define NSIG 32
#define SIG_BLOCK 0
#define SIG_UNBLOCK 1
#define SIG_SETMASK 2
#define SA_NOCLDSTOP 1
#define SA_SIGINFO 4
#define SA_ONSTACK 0x08000000
#define SA_RESTART 0x10000000
#define SA_NODEFER 0x40000000
#define SA_RESETHAND 0x80000000
#define SI_USER 0
#define FPE_INTDIV 1
#define FPE_INTOVF 2
#define FPE_FLTDIV 3
#define FPE_FLTOVF 4
#define FPE_FLTUND 5
#define FPE_FLTRES 6
#define FPE_FLTINV 7
#define FPE_FLTSUB 8

int sigemptyset(sigset_t *), sigfillset(sigset_t *), sigpending(sigset_t *);
int sigaddset(sigset_t *, int), sigdelset(sigset_t *, int), sigismember(const sigset_t *, int);
int sigprocmask(int, const sigset_t *, sigset_t *), pthread_sigmask(int, const sigset_t *, sigset_t *);
int sigaction(int, const struct sigaction *__restrict, struct sigaction *__restrict), kill(pid_t, int);
int killpg(pid_t, int), sigsuspend(const sigset_t *), sigwait(const sigset_t *__restrict, int *__restrict);
int pthread_kill(unsigned long, int);
void psignal(int, const char *);
#endif

#endif
