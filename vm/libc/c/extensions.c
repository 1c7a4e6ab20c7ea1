/* The small functions on strings and streams that POSIX, BSD and GNU add, and that few programs use. */
#define _GNU_SOURCE
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void setlinebuf(FILE *file) { setvbuf(file, NULL, _IOLBF, 0); }
void setbuffer(FILE *file, char *buffer, size_t size) { setvbuf(file, buffer, buffer ? _IOFBF : _IONBF, size); }

void explicit_bzero(void *to, size_t size) {
    memset(to, 0, size);
    __asm__ volatile("" : : "r"(to) : "memory");
}

void *rawmemchr(const void *bytes, int wanted) {
    const char *next = bytes;
    while (*next != (char)wanted) next++;
    return (void *)next;
}

void swab(const void *from, void *to, ssize_t size) {
    for (ssize_t i = 0; i + 1 < size; i += 2) {
        char first = ((const char *)from)[i], second = ((const char *)from)[i + 1];
        ((char *)to)[i] = second;
        ((char *)to)[i + 1] = first;
    }
}

int getsubopt(char **rest, char *const *names, char **value) {
    char *option = *rest;
    if (!*option) return -1;
    *rest += strcspn(option, ",");
    if (**rest) *(*rest)++ = 0;
    size_t length = strcspn(option, "=");
    for (int i = 0; names[i]; i++) {
        if (strncmp(names[i], option, length) != 0 || names[i][length]) continue;
        *value = option[length] ? option + length + 1 : NULL;
        return i;
    }
    *value = option;
    return -1;
}

/* Runs of digits compare as numbers. One that starts with a zero is a fraction, and more zeros come first. */
int strverscmp(const char *left, const char *right) {
    const unsigned char *a = (const unsigned char *)left, *b = (const unsigned char *)right;
    size_t at = 0;
    while (a[at] && a[at] == b[at]) at++;
    if (a[at] == b[at]) return 0;
    size_t start = at;
    while (start > 0 && isdigit(a[start - 1])) start--;
    if (isdigit(a[start]) && isdigit(b[start]) && a[start] != '0' && b[start] != '0') {
        size_t end = at;
        while (isdigit(a[end]) && isdigit(b[end])) end++;
        if (isdigit(a[end]) || isdigit(b[end])) return isdigit(a[end]) ? 1 : -1;
    } else if (start < at && start + strspn(left + start, "0") >= at && !isdigit(a[at]) != !isdigit(b[at])) {
        return isdigit(a[at]) ? -1 : 1;
    }
    return a[at] - b[at];
}
