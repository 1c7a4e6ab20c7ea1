/* The calls that name a file by a descriptor, or from an open folder. Each finds the path, and makes the plain call. */
#include <bits/internal.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int __svm_descriptor_path(int, char *, size_t), __svm_set_times(const char *, const struct timespec[2]);

typedef char path_buffer[PATH_MAX];

static int path_of(int descriptor, path_buffer path) { return __svm_descriptor_path(descriptor, path, PATH_MAX); }

static int join(int folder, const char *name, path_buffer path) {
    size_t length = 0;
    if (folder != AT_FDCWD && *name && *name != '/') {
        if (path_of(folder, path) != 0) return -1;
        length = strlen(path);
        path[length++] = '/';
    }
    if (length + strlen(name) >= PATH_MAX) return fail(ENAMETOOLONG);
    strcpy(path + length, name);
    return 0;
}

/* The host always follows a link when it sets a mode or a time. */
static int join_for_change(int folder, const char *name, int flags, path_buffer path) {
    struct stat status;
    if (join(folder, name, path) != 0) return -1;
    if (!(flags & AT_SYMLINK_NOFOLLOW) || lstat(path, &status) != 0 || !S_ISLNK(status.st_mode)) return 0;
    __svm_note("the mode and the times of a symbolic link cannot be set");
    return fail(ENOTSUP);
}

int openat(int folder, const char *name, int flags, ...) {
    path_buffer path;
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return join(folder, name, path) ? -1 : open(path, flags, mode);
}

int fstatat(int folder, const char *name, struct stat *status, int flags) {
    path_buffer path;
    if (join(folder, name, path) != 0) return -1;
    return flags & AT_SYMLINK_NOFOLLOW ? lstat(path, status) : stat(path, status);
}

int faccessat(int folder, const char *name, int wanted, int flags) {
    path_buffer path;
    struct stat status;
    if (join(folder, name, path) != 0) return -1;
    if (flags & AT_SYMLINK_NOFOLLOW && lstat(path, &status) == 0 && S_ISLNK(status.st_mode)) return 0;
    return access(path, wanted);
}

int mkdirat(int folder, const char *name, mode_t mode) {
    path_buffer path;
    return join(folder, name, path) ? -1 : mkdir(path, mode);
}

int unlinkat(int folder, const char *name, int flags) {
    path_buffer path;
    if (join(folder, name, path) != 0) return -1;
    return flags & AT_REMOVEDIR ? rmdir(path) : unlink(path);
}

int renameat(int from_folder, const char *from_name, int to_folder, const char *to_name) {
    path_buffer from, to;
    return join(from_folder, from_name, from) || join(to_folder, to_name, to) ? -1 : rename(from, to);
}

int linkat(int from_folder, const char *from_name, int to_folder, const char *to_name, int flags) {
    path_buffer from, real, to;
    if (join(from_folder, from_name, from) != 0 || join(to_folder, to_name, to) != 0) return -1;
    if (flags & AT_SYMLINK_FOLLOW) return realpath(from, real) ? link(real, to) : -1;
    return link(from, to);
}

int fchownat(int folder, const char *name, uid_t owner, gid_t owners, int flags) {
    path_buffer path;
    if (join(folder, name, path) != 0) return -1;
    return flags & AT_SYMLINK_NOFOLLOW ? lchown(path, owner, owners) : chown(path, owner, owners);
}

int symlinkat(const char *target, int folder, const char *name) {
    path_buffer path;
    return join(folder, name, path) ? -1 : symlink(target, path);
}

ssize_t readlinkat(int folder, const char *name, char *target, size_t size) {
    path_buffer path;
    return join(folder, name, path) ? -1 : readlink(path, target, size);
}

int fchmodat(int folder, const char *name, mode_t mode, int flags) {
    path_buffer path;
    return join_for_change(folder, name, flags, path) ? -1 : chmod(path, mode);
}

int fchmod(int descriptor, mode_t mode) {
    path_buffer path;
    return path_of(descriptor, path) ? -1 : chmod(path, mode);
}

int fchdir(int descriptor) {
    path_buffer path;
    return path_of(descriptor, path) ? -1 : chdir(path);
}

static int set_times(const char *path, const struct timespec wanted[2]) {
    struct stat status;
    if (!wanted) return __svm_set_times(path, NULL);
    if (stat(path, &status) != 0) return -1;
    struct timespec times[] = {status.st_atim, status.st_mtim};
    for (int i = 0; i < 2; i++) {
        if (wanted[i].tv_nsec == UTIME_OMIT) continue;
        if (wanted[i].tv_nsec != UTIME_NOW) times[i] = wanted[i];
        else if (clock_gettime(CLOCK_REALTIME, &times[i]) != 0) return -1;
    }
    return __svm_set_times(path, times);
}

int utimensat(int folder, const char *name, const struct timespec times[2], int flags) {
    path_buffer path;
    return join_for_change(folder, name, flags, path) ? -1 : set_times(path, times);
}

int futimens(int descriptor, const struct timespec times[2]) {
    path_buffer path;
    return path_of(descriptor, path) ? -1 : set_times(path, times);
}
