/* Reading and writing several buffers. */
#ifndef __SVM_SYS_UIO_H
#define __SVM_SYS_UIO_H

#include <sys/types.h>

struct iovec {
    void *iov_base;
    size_t iov_len;
};

ssize_t readv(int, const struct iovec *, int), writev(int, const struct iovec *, int);

#endif
