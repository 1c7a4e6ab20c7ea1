/* Links, the calls that start from an open folder, walking a tree, devices, and waiting for what is already there. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static void show(const char *text, long result) { printf("%s = %ld, errno %d\n", text, result, result < 0 ? errno : 0); }
#define SHOW(expression) show(#expression, (long)(expression))

static char lines[16][40];
static int line_count;

static int list(const char *path, const struct stat *status, int kind, struct FTW *place) {
    sprintf(lines[line_count++], "%s %d %d %d", path, kind, place->base, place->level);
    return 0;
}

static int erase(const char *path, const struct stat *status, int kind, struct FTW *place) { return remove(path); }
static int stop(const char *path, const struct stat *status, int kind) { return kind == FTW_F ? 7 : 0; }
static int by_text(const void *a, const void *b) { return strcmp(a, b); }
static void handle(int number) { printf("signal %d\n", number); }

static void walk(int flags) {
    line_count = 0;
    SHOW(nftw("top/", list, 4, flags));
    qsort(lines, line_count, sizeof *lines, by_text);
    for (int i = 0; i < line_count; i++) puts(lines[i]);
}

int main(void) {
    struct stat status;
    char text[16] = "", other[16] = "";
    mkdir("top", 0700);
    int top = open("top", O_RDONLY | O_DIRECTORY);
    SHOW(mkdirat(top, "sub", 0700));
    int file = openat(top, "sub/file", O_RDWR | O_CREAT | O_NONBLOCK, 0600);
    SHOW(writev(file, (struct iovec[]){{"abc", 3}, {"defg", 4}}, 2));
    SHOW(link("top/sub/file", "top/hard"));
    SHOW(link("top/sub/file", "top/hard"));
    SHOW(link("top/none", "top/other"));
    SHOW(symlinkat("sub/file", top, "soft"));
    SHOW(symlink("none", "top/dangling"));
    SHOW(symlink(".", "top/sub/loop"));
    SHOW(readlinkat(top, "soft", text, sizeof text));
    SHOW(truncate("top/soft", 5));
    SHOW(fchmod(file, 0640));
    SHOW(fchown(file, -1, -1));
    SHOW(futimens(file, (struct timespec[]){{10, 11}, {20, 21}}));
    SHOW(utimensat(top, "hard", (struct timespec[]){{0, UTIME_OMIT}, {30, 31}}, 0));
    SHOW(fstatat(top, "soft", &status, 0));
    printf("%o %d %ld %ld %ld\n", status.st_mode, (int)status.st_nlink, status.st_size, status.st_atim.tv_nsec, status.st_mtim.tv_nsec);
    SHOW(fstatat(top, "soft", &status, AT_SYMLINK_NOFOLLOW) + S_ISLNK(status.st_mode));
    SHOW(faccessat(top, "dangling", F_OK, 0));
    SHOW(linkat(top, "soft", top, "followed", AT_SYMLINK_FOLLOW));
    SHOW(lstat("top/followed", &status) + S_ISREG(status.st_mode) + unlinkat(top, "followed", 0));
    SHOW(fchownat(top, "dangling", -1, -1, AT_SYMLINK_NOFOLLOW));
    SHOW(posix_fadvise(99, 0, 0, POSIX_FADV_RANDOM));
    SHOW(openat(file, "below", O_RDONLY));
    SHOW(openat(99, "below", O_RDONLY));
    SHOW(renameat(top, "hard", AT_FDCWD, "top/sub/moved"));
    SHOW(unlinkat(top, "sub", AT_REMOVEDIR));
    lseek(file, 0, SEEK_SET);
    SHOW(readv(file, (struct iovec[]){{text, 2}, {other, 9}}, 2));
    puts(other);

    DIR *folder = fdopendir(openat(top, "sub", O_RDONLY));
    int entries = 0;
    for (struct dirent *entry; (entry = readdir(folder));) entries += fstatat(dirfd(folder), entry->d_name, &status, 0) == 0;
    SHOW(entries);
    SHOW(fchdir(dirfd(folder)) + access("moved", R_OK) + chdir("../.."));
    closedir(folder);
    walk(0);
    walk(FTW_PHYS | FTW_DEPTH);
    SHOW(ftw("top", stop, 4));
    SHOW(ftw("none", stop, 4));

    struct pollfd polled[] = {{file, POLLIN | POLLOUT}, {-1, POLLIN}, {99, POLLIN}};
    SHOW(poll(polled, 3, -1));
    printf("%d %d %d\n", polled[0].revents, polled[1].revents, polled[2].revents);
    fd_set set;
    FD_ZERO(&set);
    FD_SET(file, &set);
    SHOW(select(file + 1, &set, NULL, NULL, NULL) + FD_ISSET(file, &set));
    SHOW(select(0, NULL, NULL, NULL, &(struct timeval){0, 100}));
    SHOW(tcgetattr(file, &(struct termios){0}));
    SHOW(wait(NULL));
    SHOW(nftw("top", erase, 4, FTW_PHYS | FTW_DEPTH) + access("top", F_OK));

    SHOW(read(open("/dev/zero", O_RDONLY), text, 16) + text[0]);
    SHOW(read(open("/dev/urandom", O_RDONLY), text, 16) + getrandom(other, 16, 0));
    SHOW(memcmp(text, other, 16) != 0);

    sigset_t blocked, none;
    int number;
    sigemptyset(&none);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGUSR1, handle);
    raise(SIGUSR1);
    SHOW(sigwait(&blocked, &number));
    raise(number);
    SHOW(sigsuspend(&none));
}
