/* The parts of a path. */
#include <libgen.h>
#include <string.h>

/* The length of the first `length` bytes without the slashes that end them, but for a first one. */
static size_t without_slashes(const char *path, size_t length) {
    while (length > 1 && path[length - 1] == '/') length--;
    return length;
}

static size_t start_of_last_name(const char *path, size_t length) {
    while (length > 0 && path[length - 1] != '/') length--;
    return length;
}

char *basename(char *path) {
    if (!path || !*path) return ".";
    size_t length = without_slashes(path, strlen(path)), start = start_of_last_name(path, length);
    if (path[length]) path[length] = 0;
    return start == length ? path : path + start;
}

char *dirname(char *path) {
    if (!path) return ".";
    size_t start = start_of_last_name(path, without_slashes(path, strlen(path)));
    if (start == 0) return ".";
    size_t length = without_slashes(path, start);
    if (path[length]) path[length] = 0;
    return path;
}
