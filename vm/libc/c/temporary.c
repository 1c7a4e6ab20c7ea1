/* Names for temporary files. They lie in the working folder, the only one that a guest is sure to know. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SUFFIX_LENGTH = 6 };

static void write_next_suffix(char *suffix) {
    static unsigned counter;
    unsigned digits = ++counter * 2654435761u;
    for (int i = 0; i < SUFFIX_LENGTH; i++, digits /= 26) suffix[i] = (char)('a' + digits % 26);
}

char *tmpnam(char *name) {
    static char own[L_tmpnam];
    int saved = errno;
    name = strcpy(name ? name : own, "svm-tmp-XXXXXX");
    /* Not `access`, which is a name that a C program may use for its own ends. */
    for (;;) {
        write_next_suffix(name + strlen(name) - SUFFIX_LENGTH);
        FILE *existing = fopen(name, "r");
        if (!existing) break;
        fclose(existing);
    }
    errno = saved;
    return name;
}

/* Tries names that end differently until `claim` succeeds or fails for another reason than that the name is taken. */
static int claim_name(char *name, int claim(const char *)) {
    size_t length = strlen(name);
    if (length < SUFFIX_LENGTH || strcmp(name + length - SUFFIX_LENGTH, "XXXXXX") != 0) return errno = EINVAL, -1;
    for (;;) {
        write_next_suffix(name + length - SUFFIX_LENGTH);
        int result = claim(name);
        if (result >= 0 || errno != EEXIST) return result;
    }
}

static int make_file(const char *name) { return open(name, O_RDWR | O_CREAT | O_EXCL, 0600); }
static int make_folder(const char *name) { return mkdir(name, 0700); }

static int find_unused(const char *name) {
    if (lstat(name, &(struct stat){0}) == 0) errno = EEXIST;
    return errno == ENOENT ? 0 : -1;
}

int mkstemp(char *name) { return claim_name(name, make_file); }
char *mkdtemp(char *name) { return claim_name(name, make_folder) == 0 ? name : NULL; }

char *mktemp(char *name) {
    if (claim_name(name, find_unused) != 0) *name = 0;
    return name;
}
