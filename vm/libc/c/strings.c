/* The string functions that are built on the host's. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *mempcpy(void *to, const void *from, size_t size) { return (char *)__builtin_memcpy(to, from, size) + size; }
void bcopy(const void *from, void *to, size_t size) { __builtin_memmove(to, from, size); }
void bzero(void *to, size_t size) { __builtin_memset(to, 0, size); }

void *memccpy(void *to, const void *from, int last, size_t size) {
    const char *found = memchr(from, last, size);
    size_t copied = found ? (size_t)(found - (const char *)from) + 1 : size;
    __builtin_memcpy(to, from, copied);
    return found ? (char *)to + copied : NULL;
}

static char *copy_terminated(char *to, const char *from, size_t length) {
    if (!to) return NULL;
    __builtin_memcpy(to, from, length);
    to[length] = 0;
    return to;
}

static char *copy_padded(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    __builtin_memcpy(to, from, length);
    return __builtin_memset(to + length, 0, size - length);
}

char *stpncpy(char *to, const char *from, size_t size) { return copy_padded(to, from, size); }
char *strncpy(char *to, const char *from, size_t size) { return copy_padded(to, from, size), to; }
char *strcat(char *to, const char *from) { return strcpy(to + strlen(to), from), to; }

char *strncat(char *to, const char *from, size_t size) {
    copy_terminated(to + strlen(to), from, strnlen(from, size));
    return to;
}

char *strdup(const char *text) {
    size_t length = strlen(text);
    return copy_terminated(malloc(length + 1), text, length);
}

char *strndup(const char *text, size_t size) {
    size_t length = strnlen(text, size);
    return copy_terminated(malloc(length + 1), text, length);
}

size_t strxfrm(char *to, const char *from, size_t size) {
    size_t length = strlen(from);
    if (length < size) copy_terminated(to, from, length);
    return length;
}

char *strpbrk(const char *text, const char *set) {
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

char *strcasestr(const char *text, const char *part) {
    for (size_t length = strlen(part); strncasecmp(text, part, length) != 0; text++)
        if (!*text) return NULL;
    return (char *)text;
}

char *strsep(char **rest, const char *separators) {
    char *token = *rest;
    if (!token) return NULL;
    char *end = token + strcspn(token, separators);
    *rest = *end ? end + 1 : NULL;
    if (*end) *end = 0;
    return token;
}

static char *next_token(char *text, const char *separators, char **rest) {
    if (!text && !(text = *rest)) return NULL;
    text += strspn(text, separators);
    char *end = text + strcspn(text, separators);
    *rest = *end ? end + 1 : end;
    if (*end) *end = 0;
    return end == text ? NULL : text;
}

char *strtok_r(char *text, const char *separators, char **rest) { return next_token(text, separators, rest); }

char *strtok(char *text, const char *separators) {
    static char *rest;
    return next_token(text, separators, &rest);
}

char *gcvt(double value, int digits, char *text) {
    enum { MOST_DIGITS = 17 };
    sprintf(text, "%.*g", digits < MOST_DIGITS ? digits : MOST_DIGITS, value);
    return text;
}

int __svm_strerror(int, char *, size_t);

enum { KNOWN_ERRORS = 134, MESSAGE_SIZE = 56 };

char *strerror(int number) {
    /* Each has a place of its own, so that one message outlives the next call. */
    static char messages[KNOWN_ERRORS + 1][MESSAGE_SIZE];
    char *message = messages[(unsigned)number < KNOWN_ERRORS ? number : KNOWN_ERRORS];
    __svm_strerror(number, message, MESSAGE_SIZE);
    return message;
}

/* With _GNU_SOURCE, this is the function that needs the buffer only for a number that has no message. */
char *strerror_r(int number, char *buffer, size_t size) {
    if ((unsigned)number < KNOWN_ERRORS) return strerror(number);
    __svm_strerror(number, buffer, size);
    return buffer;
}
