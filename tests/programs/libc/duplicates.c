// unchecked: leak
/* Duplicates share a position and flags, and an unbuffered stream takes no more from its file than it gives. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHOW(call) (errno = 0, show(#call, (long)(call)))
static void show(const char *call, long result) { printf("%s = %ld%s%s\n", call, result, result < 0 ? " " : "", result < 0 ? strerror(errno) : ""); }

static long position(int file) { return lseek(file, 0, SEEK_CUR); }

static int is_same(int first, int second) {
    struct stat a, b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static void share(int file) {
    char text[16] = "";
    int copy = fcntl(file, F_DUPFD_CLOEXEC, 40);
    SHOW(copy);
    SHOW(write(file, "abcdef", 6));
    SHOW(position(copy));
    SHOW(fcntl(copy, F_GETFD) + 2 * fcntl(file, F_GETFD));
    SHOW(dup2(copy, 41) + dup2(41, 41));
    SHOW(fcntl(41, F_GETFD));
    SHOW(fcntl(41, F_SETFL, O_APPEND));
    SHOW(fcntl(file, F_GETFL) & O_APPEND);
    SHOW(lseek(copy, 1, SEEK_SET));
    SHOW(write(file, "g", 1));
    SHOW(fcntl(41, F_SETFL, 0));
    SHOW(pwrite(copy, "z", 1, 9));
    SHOW(pread(copy, text, 1, -1));
    SHOW(is_same(file, 41));
    SHOW(close(copy) + close(41));
    SHOW(pread(file, text, sizeof text, 0));
    SHOW(position(file));
    printf("%s %s\n", text, text + 9);
    SHOW(dup(copy));
    SHOW(dup2(copy, file));
    SHOW(dup2(file, -1));
    SHOW(fcntl(file, F_DUPFD, -1));
}

static void read_unbuffered(void) {
    char text[16], *line = NULL;
    size_t size;
    int number;
    FILE *file = fopen("lines", "w+");
    fputs("ab\ncdef\n12 rest\nlast\n", file);
    fclose(file);
    file = fopen("lines", "r");
    setvbuf(file, NULL, _IONBF, 0);
    SHOW((fgetc(file), position(fileno(file))));
    SHOW((fgets(text, sizeof text, file), position(fileno(file))));
    SHOW((fread(text, 1, 5, file), position(fileno(file))));
    SHOW((fscanf(file, "%d", &number), position(fileno(file))));
    SHOW((getline(&line, &size, file), position(fileno(file))));
}

static void redirect(void) {
    char text[16] = "";
    fflush(stdout);
    int saved = dup(1);
    close(0);
    int number = fileno(freopen("capture", "w+", stdout));
    printf("caught");
    fflush(stdout);
    pread(1, text, sizeof text, 0);
    dup2(saved, 1);
    printf("%d %s\n", number, text);
}

int main(void) {
    int named = open("data", O_RDWR | O_CREAT, 0600), again = open("data", O_RDONLY);
    int first = fileno(tmpfile()), second = fileno(tmpfile());
    share(named);
    share(first);
    SHOW(position(again));
    SHOW(is_same(named, again) + 2 * is_same(first, second) + 4 * is_same(named, first));
    SHOW(flock(named, LOCK_EX));
    SHOW(flock(dup(named), LOCK_EX | LOCK_NB));
    SHOW(flock(again, LOCK_SH | LOCK_NB));
    SHOW(flock(named, LOCK_UN) + flock(again, LOCK_SH));
    read_unbuffered();
    redirect();
}
