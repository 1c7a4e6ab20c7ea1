/* POSIX's data types. */
#ifndef __SVM_SYS_TYPES_H
#define __SVM_SYS_TYPES_H

#include <bits/features.h>
#include <bits/types.h>

typedef long clock_t, suseconds_t, blksize_t, blkcnt_t;
typedef unsigned long dev_t, ino_t, nlink_t;
typedef unsigned mode_t, uid_t, gid_t, id_t, useconds_t;
typedef int clockid_t;

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;

#ifdef __SVM_MISC
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, u_int16_t;
typedef unsigned u_int, u_int32_t;
typedef unsigned long u_long, u_int64_t;
#endif

#endif
