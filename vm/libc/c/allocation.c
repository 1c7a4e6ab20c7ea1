/* What hands out memory for free(), and so must use the program's own malloc if it has one. */
#include <bits/own.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *reallocarray(void *block, size_t count, size_t size) {
    if (size && count > (size_t)-1 / size) return errno = ENOMEM, NULL;
    return realloc(block, count * size);
}

int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1))) return EINVAL;
    void *block = aligned_alloc(alignment, size);
    return block ? (*result = block, 0) : ENOMEM;
}

static int print_to_new_string(char **result, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0 || !(*result = malloc((size_t)length + 1))) return -1;
    return vsnprintf(*result, (size_t)length + 1, format, arguments);
}

int vasprintf(char **result, const char *format, va_list arguments) {
    return print_to_new_string(result, format, arguments);
}

int asprintf(char **result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = print_to_new_string(result, format, arguments);
    va_end(arguments);
    return length;
}

size_t __svm_read_until(FILE *, char *, size_t, int delimiter);

static ssize_t read_record(char **line, size_t *capacity, int delimiter, FILE *stream) {
    if (!line || !capacity) return errno = EINVAL, -1;
    UNINTERRUPTED;
    if (!*line) *capacity = 0;
    for (size_t length = 0;;) {
        if (*capacity - length < 2) {
            size_t larger = *capacity < 60 ? 120 : 2 * *capacity;
            char *moved = realloc(*line, larger);
            if (!moved) return -1;
            *line = moved;
            *capacity = larger;
        }
        size_t count = __svm_read_until(stream, *line + length, *capacity - length - 1, delimiter);
        length += count;
        (*line)[length] = 0;
        if (count == 0 || (*line)[length - 1] == (char)delimiter) return length ? (ssize_t)length : -1;
    }
}

ssize_t getdelim(char **line, size_t *capacity, int delimiter, FILE *stream) {
    return read_record(line, capacity, delimiter, stream);
}

ssize_t getline(char **line, size_t *capacity, FILE *stream) { return read_record(line, capacity, '\n', stream); }
