/* The types of POSIX that several headers declare. */
#ifndef __SVM_BITS_TYPES_H
#define __SVM_BITS_TYPES_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>

#include <bits/timespec.h>

typedef long ssize_t;
typedef long off_t;
typedef long time_t;
typedef int pid_t;

#endif
