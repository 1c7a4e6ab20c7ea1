/* What POSIX adds for wide strings: comparing them without case, and the columns that they take. */
#include <wchar.h>
#include <wctype.h>

int __svm_width(wint_t);

size_t wcsnlen(const wchar_t *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) length++;
    return length;
}

wchar_t *wcpcpy(wchar_t *to, const wchar_t *from) { return wcscpy(to, from) + wcslen(from); }
wchar_t *wcpncpy(wchar_t *to, const wchar_t *from, size_t size) { return wcsncpy(to, from, size) + wcsnlen(from, size); }

int wcsncasecmp(const wchar_t *a, const wchar_t *b, size_t most) {
    for (; most > 0; most--, a++, b++) {
        int difference = (int)(towlower((wint_t)*a) - towlower((wint_t)*b));
        if (difference || !*a) return difference;
    }
    return 0;
}

int wcscasecmp(const wchar_t *a, const wchar_t *b) { return wcsncasecmp(a, b, (size_t)-1); }

int wcwidth(wchar_t c) {
    if (c == 0) return 0;
    if (!iswprint((wint_t)c)) return -1;
    return c < 0x80 ? 1 : __svm_width((wint_t)c);
}

int wcswidth(const wchar_t *text, size_t most) {
    int total = 0;
    for (; most > 0 && *text; most--, text++) {
        int width = wcwidth(*text);
        if (width < 0) return -1;
        total += width;
    }
    return total;
}
