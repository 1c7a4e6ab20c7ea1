/* The types that several headers declare. */
#ifndef __SVM_BITS_TYPES_H
#define __SVM_BITS_TYPES_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>

typedef long ssize_t;
typedef long off_t;
typedef long time_t;

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

#endif
