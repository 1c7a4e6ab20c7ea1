/* Each call on a descriptor obeys the mode that its file was opened with, and a new file gets the mode asked for. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void show(const char *call, long result) { printf(" %s=%s", call, result < 0 ? strerror(errno) : "ok"); }

static void show_content(void) {
    char text[32] = "";
    FILE *file = fopen("data", "r");
    fread(text, 1, sizeof text - 1, file);
    fclose(file);
    printf(" '%s'\n", text);
}

static void reset(void) {
    FILE *file = fopen("data", "w");
    fputs("precious", file);
    fclose(file);
}

static void try_calls(const char *path, int flags) {
    char byte;
    reset();
    int file = open(path, flags, 0644);
    printf("%s %#o: flags=%#o", path, flags, fcntl(file, F_GETFL) & (O_ACCMODE | O_APPEND));
    show("read", read(file, &byte, 1));
    show("read0", read(file, &byte, 0));
    show("pread", pread(file, &byte, 1, 2));
    show("write", write(file, "W", 1));
    show("write0", write(file, "", 0));
    show("pwrite", pwrite(file, "P", 1, 3));
    printf(" at %ld", (long)lseek(file, 0, SEEK_CUR));
    show_content();
    show("ftruncate", ftruncate(file, 2));
    for (const char *const *mode = (const char *[]){"r", "w", "a", "r+", NULL}; *mode; mode++) {
        int copy = dup(file);
        FILE *stream = fdopen(copy, *mode);
        show(*mode, stream ? fclose(stream) : -1);
        if (!stream) close(copy);
    }
    close(file);
    show_content();
}

static void reopen(const char *first, const char *second) {
    reset();
    FILE *file = fopen("data", first);
    int number = fileno(file);
    fseek(file, 3, SEEK_SET);
    file = freopen(NULL, second, file);
    printf("%s then %s: same number %d, at %ld,", first, second, fileno(file) == number, ftell(file));
    printf(" reads %d,", fgetc(file));
    fseek(file, 0, SEEK_CUR);
    printf(" writes %d", fputc('!', file));
    fclose(file);
    show_content();
}

static unsigned mode_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mode : 0;
}

static void make_with_mask(mode_t mask) {
    char temporary[] = "temporaryXXXXXX";
    umask(mask);
    close(open("opened", O_RDONLY | O_CREAT, 0741));
    close(open("opened", O_WRONLY | O_CREAT, 0777));
    int (*volatile indirect)(const char *, int, ...) = open;
    close(mask ? creat("created", 0466) : indirect("created", O_WRONLY | O_CREAT, 0466));
    close(mkstemp(temporary));
    fclose(fopen("stream", "w"));
    mkdir("folder", 0773);
    printf("mask %03o: %o %o %o %o %o", umask(mask), mode_of("opened"), mode_of("created"), mode_of(temporary),
           mode_of("stream"), mode_of("folder"));
    chmod("stream", 0705);
    printf(" %o %d %d\n", mode_of("stream"), access("stream", X_OK), access("created", X_OK));
    for (const char *const *path = (const char *[]){"opened", "created", temporary, "stream", "folder", NULL}; *path; path++)
        remove(*path);
}

int main(void) {
    for (int access = O_RDONLY; access <= O_RDWR; access++) {
        try_calls("data", access);
        try_calls("data", access | O_CREAT);
        try_calls("data", access | O_APPEND);
        try_calls("/dev/null", access);
    }
    try_calls(".", O_RDONLY | O_DIRECTORY);
    const char *modes[] = {"r", "r+", "w", "w+", "a", "a+"};
    for (int i = 0; i < 6; i++) reopen("r", modes[i]);
    for (int i = 0; i < 4; i++) reopen("a", modes[i]);
    make_with_mask(0);
    make_with_mask(022);
    make_with_mask(077);
}
