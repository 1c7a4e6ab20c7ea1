/* The limits of POSIX. The compiler's own <limits.h> has those of C. */
#ifndef __SVM_LIMITS_H
#define __SVM_LIMITS_H

#include <bits/features.h>

#ifdef __SVM_POSIX
#define SSIZE_MAX __LONG_MAX__
#define PATH_MAX 4096
#define NAME_MAX 255
#define NL_ARGMAX 4096
#define LINE_MAX 2048
#define PIPE_BUF 4096
#define IOV_MAX 1024
#define HOST_NAME_MAX 64
#define _POSIX_PATH_MAX 256
#define _POSIX2_LINE_MAX 2048
#endif

#endif
