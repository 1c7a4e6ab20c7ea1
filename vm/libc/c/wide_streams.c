/* Wide strings on streams, which carry UTF-8. */
#include <stdio.h>
#include <wchar.h>

wint_t getwchar(void) { return fgetwc(stdin); }
wint_t putwchar(wchar_t c) { return fputwc(c, stdout); }

int fputws(const wchar_t *text, FILE *stream) {
    for (; *text; text++)
        if (fputwc(*text, stream) == WEOF) return EOF;
    return 1;
}

wchar_t *fgetws(wchar_t *line, int size, FILE *stream) {
    int length = 0;
    for (wint_t c = 0; length + 1 < size && c != '\n' && (c = fgetwc(stream)) != WEOF;) line[length++] = (wchar_t)c;
    if (length == 0 && size != 1) return NULL;
    line[length] = 0;
    return line;
}
