/* Wide strings. */
#include <stdlib.h>
#include <time.h>
#include <wchar.h>

static size_t bounded_length(const wchar_t *text, size_t size) {
    size_t length = 0;
    while (length < size && text[length]) length++;
    return length;
}

size_t wcslen(const wchar_t *text) { return bounded_length(text, (size_t)-1); }
wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count) { return __builtin_memmove(to, from, count * sizeof *to); }
wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size_t count) { return wmemmove(to, from, count); }
wchar_t *wcscpy(wchar_t *to, const wchar_t *from) { return wmemmove(to, from, wcslen(from) + 1); }
wchar_t *wcscat(wchar_t *to, const wchar_t *from) { return wcsncat(to, from, (size_t)-1); }
wchar_t *wcschr(const wchar_t *text, wchar_t c) { return wmemchr(text, c, wcslen(text) + 1); }
int wcscmp(const wchar_t *a, const wchar_t *b) { return wcsncmp(a, b, (size_t)-1); }
int wcscoll(const wchar_t *a, const wchar_t *b) { return wcscmp(a, b); }

wchar_t *wmemset(wchar_t *to, wchar_t c, size_t count) {
    while (count--) to[count] = c;
    return to;
}

wchar_t *wmemchr(const wchar_t *text, wchar_t c, size_t count) {
    for (; count--; text++)
        if (*text == c) return (wchar_t *)text;
    return NULL;
}

int wmemcmp(const wchar_t *a, const wchar_t *b, size_t count) {
    for (; count--; a++, b++)
        if (*a != *b) return *a < *b ? -1 : 1;
    return 0;
}

int wcsncmp(const wchar_t *a, const wchar_t *b, size_t count) {
    for (; count--; a++, b++)
        if (*a != *b || !*a) return (*a > *b) - (*a < *b);
    return 0;
}

wchar_t *wcsncpy(wchar_t *to, const wchar_t *from, size_t size) {
    size_t length = bounded_length(from, size);
    wmemset(to + length, 0, size - length);
    return wmemmove(to, from, length);
}

wchar_t *wcsncat(wchar_t *to, const wchar_t *from, size_t size) {
    size_t length = bounded_length(from, size);
    wmemmove(to + wcslen(to), from, length)[length] = 0;
    return to;
}

wchar_t *wcsdup(const wchar_t *text) {
    wchar_t *copy = malloc((wcslen(text) + 1) * sizeof *copy);
    return copy ? wcscpy(copy, text) : NULL;
}

size_t wcsxfrm(wchar_t *to, const wchar_t *from, size_t size) {
    size_t length = wcslen(from);
    if (length < size) wcscpy(to, from);
    return length;
}

wchar_t *wcsrchr(const wchar_t *text, wchar_t c) {
    for (size_t i = wcslen(text) + 1; i-- > 0;)
        if (text[i] == c) return (wchar_t *)text + i;
    return NULL;
}

static size_t span(const wchar_t *text, const wchar_t *set, int inside) {
    size_t length = 0;
    while (text[length] && (wcschr(set, text[length]) != NULL) == inside) length++;
    return length;
}

size_t wcsspn(const wchar_t *text, const wchar_t *set) { return span(text, set, 1); }
size_t wcscspn(const wchar_t *text, const wchar_t *set) { return span(text, set, 0); }

wchar_t *wcspbrk(const wchar_t *text, const wchar_t *set) {
    text += wcscspn(text, set);
    return *text ? (wchar_t *)text : NULL;
}

wchar_t *wcsstr(const wchar_t *text, const wchar_t *part) {
    for (size_t length = wcslen(part); wcsncmp(text, part, length) != 0; text++)
        if (!*text) return NULL;
    return (wchar_t *)text;
}

wchar_t *wcstok(wchar_t *text, const wchar_t *separators, wchar_t **rest) {
    if (!text && !(text = *rest)) return NULL;
    text += wcsspn(text, separators);
    wchar_t *end = text + wcscspn(text, separators);
    *rest = *end ? end + 1 : end;
    if (*end) *end = 0;
    return end == text ? NULL : text;
}

size_t wcsftime(wchar_t *to, size_t size, const wchar_t *format, const struct tm *fields) {
    size_t format_size = (wcslen(format) + 1) * MB_CUR_MAX, length = size;
    char *narrow = malloc(format_size + size * MB_CUR_MAX);
    if (!narrow) return 0;
    char *result = narrow + format_size;
    if (wcstombs(narrow, format, format_size) != (size_t)-1 && strftime(result, size * MB_CUR_MAX, narrow, fields))
        length = mbstowcs(to, result, size);
    free(narrow);
    return length < size ? length : 0;
}
