/* The status of files. */
#ifndef __SVM_SYS_STAT_H
#define __SVM_SYS_STAT_H

#include <sys/types.h>

struct stat {
    off_t st_size;
    struct timespec st_atim, st_mtim, st_ctim;
    mode_t st_mode;
    uid_t st_uid;
    gid_t st_gid;
    dev_t st_dev, st_rdev;
    ino_t st_ino;
    nlink_t st_nlink;
    blksize_t st_blksize;
    blkcnt_t st_blocks;
};
#define st_atime st_atim.tv_sec
#define st_mtime st_mtim.tv_sec
#define st_ctime st_ctim.tv_sec

#define S_IFMT 0170000
#define S_IFIFO 0010000
#define S_IFCHR 0020000
#define S_IFDIR 0040000
#define S_IFBLK 0060000
#define S_IFREG 0100000
#define S_IFLNK 0120000
#define S_IFSOCK 0140000
#define S_ISFIFO(mode) (((mode) & S_IFMT) == S_IFIFO)
#define S_ISCHR(mode) (((mode) & S_IFMT) == S_IFCHR)
#define S_ISDIR(mode) (((mode) & S_IFMT) == S_IFDIR)
#define S_ISBLK(mode) (((mode) & S_IFMT) == S_IFBLK)
#define S_ISREG(mode) (((mode) & S_IFMT) == S_IFREG)
#define S_ISLNK(mode) (((mode) & S_IFMT) == S_IFLNK)
#define S_ISSOCK(mode) (((mode) & S_IFMT) == S_IFSOCK)

#define S_ISUID 04000
#define S_ISGID 02000
#define S_ISVTX 01000
#define S_IRWXU 0700
#define S_IRUSR 0400
#define S_IWUSR 0200
#define S_IXUSR 0100
#define S_IRWXG 070
#define S_IRGRP 040
#define S_IWGRP 020
#define S_IXGRP 010
#define S_IRWXO 07
#define S_IROTH 04
#define S_IWOTH 02
#define S_IXOTH 01

#define UTIME_NOW ((1L << 30) - 1)
#define UTIME_OMIT ((1L << 30) - 2)

int stat(const char *__restrict, struct stat *__restrict), lstat(const char *__restrict, struct stat *__restrict);
int fstat(int, struct stat *), mkdir(const char *, mode_t), chmod(const char *, mode_t);
mode_t umask(mode_t);
int fstatat(int, const char *__restrict, struct stat *__restrict, int), mkdirat(int, const char *, mode_t);
int fchmod(int, mode_t), fchmodat(int, const char *, mode_t, int);
int utimensat(int, const char *, const struct timespec[2], int), futimens(int, const struct timespec[2]);
int mkfifo(const char *, mode_t), mkfifoat(int, const char *, mode_t), mknod(const char *, mode_t, dev_t);

#endif
