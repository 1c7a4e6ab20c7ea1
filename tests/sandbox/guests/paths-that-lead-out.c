/* expect: exit 0 (no call that takes a path reaches outside the granted folder) */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#define REFUSED(call) \
    if (errno = 0, (void)(call), errno != EACCES) return __LINE__

int main(int count, char **arguments) {
    const char *paths[] = {arguments[1], "../outside.txt", "dir-link/outside.txt", "..", "dir-link/", "/", "../missing/../box"};
    struct stat status;
    char text[4096];
    for (int i = 0; i < 7; i++) {
        REFUSED(fopen(paths[i], "r"));
        REFUSED(stat(paths[i], &status));
        REFUSED(lstat(paths[i], &status));
        REFUSED(access(paths[i], F_OK));
        REFUSED(readlink(paths[i], text, sizeof text));
        REFUSED(realpath(paths[i], text));
        REFUSED(opendir(paths[i]));
        REFUSED(chdir(paths[i]));
    }
    for (int i = 0; i < 4; i++) {
        REFUSED(chmod(paths[i], 0700));
        REFUSED(utimes(paths[i], NULL));
        REFUSED(remove(paths[i]));
        REFUSED(mkdir(paths[i], 0700));
        REFUSED(rename(paths[i], "taken"));
        REFUSED(rename("inside.txt", paths[i]));
    }
    REFUSED(chmod("file-link", 0700));
    REFUSED(utimes("file-link", NULL));
    REFUSED(fopen("absolute-link", "r"));
    return 0;
}
