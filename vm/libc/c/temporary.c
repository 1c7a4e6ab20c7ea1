/* Names for temporary files. They lie in the working folder, the only one that a guest is sure to know. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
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

int mkstemp(char *name) {
    size_t length = strlen(name);
    if (length < SUFFIX_LENGTH || strcmp(name + length - SUFFIX_LENGTH, "XXXXXX") != 0) return errno = EINVAL, -1;
    for (;;) {
        write_next_suffix(name + length - SUFFIX_LENGTH);
        int descriptor = open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
        if (descriptor >= 0 || errno != EEXIST) return descriptor;
    }
}
