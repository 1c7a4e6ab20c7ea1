/* What is built on the host's calls for descriptors. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/uio.h>
#include <unistd.h>

int __svm_fcntl(int descriptor, int command, int value), __svm_try_lock(int descriptor, int operation);
int __svm_sleep(long nanoseconds);

int fcntl(int descriptor, int command, ...) {
    int value = 0;
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC || command == F_SETFD || command == F_SETFL) {
        va_list arguments;
        va_start(arguments, command);
        value = va_arg(arguments, int);
        va_end(arguments);
    }
    return __svm_fcntl(descriptor, command, value);
}

/* The guest does the waiting, so that it pays for it and can be paused. */
int flock(int descriptor, int operation) {
    enum { NANOSECONDS_BETWEEN_TRIES = 10000000 };
    while (__svm_try_lock(descriptor, operation & ~LOCK_NB) != 0)
        if (errno != EWOULDBLOCK || operation & LOCK_NB || __svm_sleep(NANOSECONDS_BETWEEN_TRIES) != 0) return -1;
    return 0;
}

/* Advice has no bearing on what a program does. */
int posix_fadvise(int descriptor, off_t, off_t, int) { return __svm_fcntl(descriptor, F_GETFD, 0) < 0 ? EBADF : 0; }

static ssize_t transfer(int descriptor, const struct iovec *parts, int count, int writes) {
    ssize_t total = 0;
    for (int i = 0; i < count; i++) {
        struct iovec part = parts[i];
        ssize_t done = writes ? write(descriptor, part.iov_base, part.iov_len) : read(descriptor, part.iov_base, part.iov_len);
        if (done < 0) return total ? total : -1;
        total += done;
        if ((size_t)done < part.iov_len) break;
    }
    return total;
}

ssize_t readv(int descriptor, const struct iovec *parts, int count) { return transfer(descriptor, parts, count, 0); }
ssize_t writev(int descriptor, const struct iovec *parts, int count) { return transfer(descriptor, parts, count, 1); }
