/* What the sandbox cannot offer. Each function is here so that a program which mentions it builds, and says so if it is
   called. */
#include <bits/internal.h>
#include <dlfcn.h>
#include <errno.h>
#include <netdb.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

static int unavailable(const char *name, const char *missing) {
    char text[128];
    snprintf(text, sizeof text, "%s fails: the sandbox has no %s", name, missing);
    __svm_note(text);
    return fail(ENOSYS);
}

/* Defines a function that gives `result`, because the sandbox lacks what MISSING names at that point. */
#define FAILS(result, type, name, ...) \
    type name(__VA_ARGS__) { \
        unavailable(#name, MISSING); \
        return result; \
    }

#define MISSING "other processes"
FAILS(-1, pid_t, fork, void)
FAILS(-1, pid_t, vfork, void)
FAILS(-1, pid_t, setsid, void)
FAILS(-1, int, setpgid, pid_t, pid_t)
FAILS(-1, int, nice, int)
FAILS(-1, int, execl, const char *, const char *, ...)
FAILS(-1, int, execle, const char *, const char *, ...)
FAILS(-1, int, execlp, const char *, const char *, ...)
FAILS(-1, int, execv, const char *, char *const[])
FAILS(-1, int, execvp, const char *, char *const[])
FAILS(-1, int, execve, const char *, char *const[], char *const[])
FAILS(-1, int, fexecve, int, char *const[], char *const[])
FAILS(-1, int, getpriority, int, id_t)
FAILS(-1, int, setpriority, int, id_t, int)
FAILS(-1, int, shm_open, const char *, int, mode_t)
FAILS(-1, int, shm_unlink, const char *)
FAILS(SEM_FAILED, sem_t *, sem_open, const char *, int, ...)
FAILS(-1, int, sem_close, sem_t *)
FAILS(-1, int, sem_unlink, const char *)
FAILS(NULL, FILE *, popen, const char *, const char *)
FAILS(-1, int, pclose, FILE *)
FAILS(-1, int, getloadavg, double[], int)
FAILS(ENOSYS, int, posix_spawn, pid_t *, const char *, const posix_spawn_file_actions_t *, const posix_spawnattr_t *, char *const[], char *const[])
FAILS(ENOSYS, int, posix_spawnp, pid_t *, const char *, const posix_spawn_file_actions_t *, const posix_spawnattr_t *, char *const[], char *const[])
FAILS(ENOSYS, int, posix_spawn_file_actions_init, posix_spawn_file_actions_t *)
FAILS(ENOSYS, int, posix_spawn_file_actions_destroy, posix_spawn_file_actions_t *)
FAILS(ENOSYS, int, posix_spawn_file_actions_addopen, posix_spawn_file_actions_t *, int, const char *, int, mode_t)
FAILS(ENOSYS, int, posix_spawn_file_actions_addclose, posix_spawn_file_actions_t *, int)
FAILS(ENOSYS, int, posix_spawn_file_actions_adddup2, posix_spawn_file_actions_t *, int, int)
FAILS(ENOSYS, int, posix_spawnattr_init, posix_spawnattr_t *)
FAILS(ENOSYS, int, posix_spawnattr_destroy, posix_spawnattr_t *)
FAILS(ENOSYS, int, posix_spawnattr_setflags, posix_spawnattr_t *, short)
FAILS(ENOSYS, int, posix_spawnattr_setpgroup, posix_spawnattr_t *, pid_t)
FAILS(ENOSYS, int, posix_spawnattr_setsigmask, posix_spawnattr_t *, const sigset_t *)
FAILS(ENOSYS, int, posix_spawnattr_setsigdefault, posix_spawnattr_t *, const sigset_t *)

pid_t wait(int *) { return fail(ECHILD); }
pid_t waitpid(pid_t, int *, int) { return fail(ECHILD); }

#undef MISSING
#define MISSING "other users"
FAILS(-1, int, setuid, uid_t)
FAILS(-1, int, seteuid, uid_t)
FAILS(-1, int, setgid, gid_t)
FAILS(-1, int, setegid, gid_t)

#undef MISSING
#define MISSING "pipes or special files"
FAILS(-1, int, pipe, int[2])
FAILS(-1, int, mkfifo, const char *, mode_t)
FAILS(-1, int, mkfifoat, int, const char *, mode_t)
FAILS(-1, int, mknod, const char *, mode_t, dev_t)

#undef MISSING
#define MISSING "signals from outside"
FAILS(0, unsigned, alarm, unsigned)
FAILS(-1, int, pause, void)
FAILS(-1, int, getitimer, int, struct itimerval *)
FAILS(-1, int, setitimer, int, const struct itimerval *, struct itimerval *)

#undef MISSING
#define MISSING "control over the system"
FAILS(-1, int, chroot, const char *)
FAILS(-1, int, setrlimit, int, const struct rlimit *)
FAILS(-1, int, mprotect, void *, size_t, int)
FAILS(-1, int, mlock, const void *, size_t)
FAILS(-1, int, munlock, const void *, size_t)
FAILS(-1, int, mlockall, int)
FAILS(-1, int, munlockall, void)
FAILS(-1, int, clock_settime, clockid_t, const struct timespec *)
FAILS(-1, int, statvfs, const char *, struct statvfs *)
FAILS(-1, int, fstatvfs, int, struct statvfs *)

#undef MISSING
#define MISSING "sockets"
FAILS(-1, int, socket, int, int, int)
FAILS(-1, int, socketpair, int, int, int, int[2])
FAILS(-1, int, bind, int, const struct sockaddr *, socklen_t)
FAILS(-1, int, connect, int, const struct sockaddr *, socklen_t)
FAILS(-1, int, listen, int, int)
FAILS(-1, int, accept, int, struct sockaddr *, socklen_t *)
FAILS(-1, int, shutdown, int, int)
FAILS(-1, int, getsockname, int, struct sockaddr *, socklen_t *)
FAILS(-1, int, getpeername, int, struct sockaddr *, socklen_t *)
FAILS(-1, int, getsockopt, int, int, int, void *, socklen_t *)
FAILS(-1, int, setsockopt, int, int, int, const void *, socklen_t)
FAILS(-1, ssize_t, send, int, const void *, size_t, int)
FAILS(-1, ssize_t, recv, int, void *, size_t, int)
FAILS(-1, ssize_t, sendto, int, const void *, size_t, int, const struct sockaddr *, socklen_t)
FAILS(-1, ssize_t, recvfrom, int, void *, size_t, int, struct sockaddr *, socklen_t *)
FAILS(-1, ssize_t, sendmsg, int, const struct msghdr *, int)
FAILS(-1, ssize_t, recvmsg, int, struct msghdr *, int)

#undef MISSING
#define MISSING "network"
FAILS(EAI_SYSTEM, int, getaddrinfo, const char *, const char *, const struct addrinfo *, struct addrinfo **)
FAILS(EAI_SYSTEM, int, getnameinfo, const struct sockaddr *, socklen_t, char *, socklen_t, char *, socklen_t, int)
FAILS(NULL, struct hostent *, gethostbyname, const char *)
FAILS(NULL, struct hostent *, gethostbyaddr, const void *, socklen_t, int)
FAILS(NULL, struct servent *, getservbyport, int, const char *)
FAILS(NULL, struct servent *, getservbyname, const char *, const char *)

int h_errno = NO_RECOVERY;
void freeaddrinfo(struct addrinfo *) {}
const char *gai_strerror(int) { return "The sandbox has no " MISSING; }

#undef MISSING
#define MISSING "shared libraries"
FAILS(NULL, void *, dlopen, const char *, int)
FAILS(NULL, void *, dlsym, void *, const char *)
FAILS(-1, int, dlclose, void *)

char *dlerror(void) { return "the sandbox has no " MISSING; }

/* For a descriptor that is no terminal, these fail as they would anywhere, and need no note. */
static int control_terminal(const char *name, int descriptor) {
    return isatty(descriptor) ? unavailable(name, "control over terminals") : -1;
}

int tcgetattr(int descriptor, struct termios *) { return control_terminal("tcgetattr", descriptor); }
int tcsetattr(int descriptor, int, const struct termios *) { return control_terminal("tcsetattr", descriptor); }
int tcdrain(int descriptor) { return control_terminal("tcdrain", descriptor); }
int tcflush(int descriptor, int) { return control_terminal("tcflush", descriptor); }
int tcsetpgrp(int descriptor, pid_t) { return control_terminal("tcsetpgrp", descriptor); }
pid_t tcgetpgrp(int descriptor) { return control_terminal("tcgetpgrp", descriptor); }

int ttyname_r(int descriptor, char *, size_t) {
    control_terminal("ttyname_r", descriptor);
    return errno;
}

char *ttyname(int descriptor) {
    control_terminal("ttyname", descriptor);
    return NULL;
}

int ioctl(int descriptor, unsigned long request, ...) {
    if (request == TIOCGWINSZ || request == TIOCSWINSZ) return control_terminal("ioctl", descriptor);
    return unavailable("ioctl", "control over devices");
}
