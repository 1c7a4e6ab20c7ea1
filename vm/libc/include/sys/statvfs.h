/* The status of file systems, which cannot be read. */
#ifndef __SVM_SYS_STATVFS_H
#define __SVM_SYS_STATVFS_H

#include <sys/types.h>

typedef unsigned long fsblkcnt_t, fsfilcnt_t;

struct statvfs {
    unsigned long f_bsize, f_frsize;
    fsblkcnt_t f_blocks, f_bfree, f_bavail;
    fsfilcnt_t f_files, f_ffree, f_favail;
    unsigned long f_fsid, f_flag, f_namemax;
};

#define ST_RDONLY 1
#define ST_NOSUID 2

int statvfs(const char *__restrict, struct statvfs *__restrict), fstatvfs(int, struct statvfs *);

#endif
