/* The limits of POSIX. The compiler's own <limits.h> has those of C. */
#ifndef __SVM_LIMITS_H
#define __SVM_LIMITS_H

#include <bits/features.h>

#ifdef __SVM_POSIX
#define SSIZE_MAX __LONG_MAX__
#define PATH_MAX 4096
#define NAME_MAX 255
#define NL_ARGMAX 4096
#endif

#endif
