/* Setting a file's times. */
#ifndef __SVM_UTIME_H
#define __SVM_UTIME_H

#include <sys/types.h>

struct utimbuf {
    time_t actime, modtime;
};

int utime(const char *, const struct utimbuf *);

#endif
