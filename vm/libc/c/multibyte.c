/* Conversions between UTF-8 and wide characters. */
#include <errno.h>
#include <stdlib.h>
#include <uchar.h>
#include <wchar.h>

#define INVALID ((size_t)-1)
#define INCOMPLETE ((size_t)-2)
#define FROM_EARLIER_INPUT ((size_t)-3)

static int is_scalar(unsigned c) { return c < 0x110000 && (c < 0xd800 || c > 0xdfff); }
static size_t encoded_length(unsigned c) { return c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4; }

static size_t refuse(mbstate_t *state) {
    if (state) *state = (mbstate_t){0};
    errno = EILSEQ;
    return INVALID;
}

size_t mbrtowc(wchar_t *result, const char *text, size_t size, mbstate_t *state) {
    static mbstate_t own;
    if (!state) state = &own;
    if (!text) result = NULL, text = "", size = 1;
    for (size_t used = 0; used < size;) {
        unsigned byte = (unsigned char)text[used++];
        if (state->__missing) {
            if ((byte & 0xc0) != 0x80) return refuse(state);
            state->__value = state->__value << 6 | (byte & 0x3f);
        } else {
            if ((byte >= 0x80 && byte < 0xc2) || byte > 0xf4) return refuse(state);
            state->__missing = state->__length = byte < 0x80 ? 1 : byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4;
            state->__value = byte < 0x80 ? byte : byte & 0x7fu >> state->__length;
        }
        if (--state->__missing) continue;
        if (!is_scalar(state->__value) || encoded_length(state->__value) != state->__length) return refuse(state);
        if (result) *result = (wchar_t)state->__value;
        return state->__value ? used : 0;
    }
    return INCOMPLETE;
}

size_t wcrtomb(char *text, wchar_t wide, mbstate_t *state) {
    unsigned c = (unsigned)wide;
    if (!text) return 1;
    if (!is_scalar(c)) return refuse(state);
    size_t length = encoded_length(c);
    for (size_t i = length - 1; i > 0; i--, c >>= 6) text[i] = (char)(0x80 | (c & 0x3f));
    text[0] = (char)(length == 1 ? c : 0xff00u >> length | c);
    return length;
}

size_t mbsnrtowcs(wchar_t *to, const char **from, size_t bytes, size_t size, mbstate_t *state) {
    const char *text = *from;
    size_t count = 0;
    /* Counting leaves the state as it was. */
    mbstate_t copy = state ? *state : (mbstate_t){0};
    if (!to) state = &copy;
    for (; !to || count < size; count++) {
        size_t left = bytes - (size_t)(text - *from), used = mbrtowc(to ? to + count : NULL, text, left, state);
        if (used == INCOMPLETE) {
            text += left;
            break;
        }
        if (used == INVALID) count = INVALID;
        if (used == 0) text = NULL;
        if (used == INVALID || used == 0) break;
        text += used;
    }
    if (to) *from = text;
    return count;
}

size_t wcsnrtombs(char *to, const wchar_t **from, size_t characters, size_t size, mbstate_t *state) {
    size_t count = 0;
    for (const wchar_t *text = *from;; text++) {
        char bytes[4];
        if (to) *from = text;
        if (characters-- == 0) return count;
        size_t length = wcrtomb(bytes, *text, state);
        if (length == INVALID) return INVALID;
        if (to && length > size - count) return count;
        if (to) __builtin_memcpy(to + count, bytes, length);
        if (!*text) break;
        count += length;
    }
    if (to) *from = NULL;
    return count;
}

size_t mbsrtowcs(wchar_t *to, const char **from, size_t size, mbstate_t *state) { return mbsnrtowcs(to, from, -1, size, state); }
size_t wcsrtombs(char *to, const wchar_t **from, size_t size, mbstate_t *state) { return wcsnrtombs(to, from, -1, size, state); }

int mbtowc(wchar_t *result, const char *text, size_t size) {
    size_t used = mbrtowc(result, text, size, &(mbstate_t){0});
    return (int)(used == INCOMPLETE ? refuse(NULL) : used);
}

int mblen(const char *text, size_t size) { return mbtowc(NULL, text, size); }
int wctomb(char *text, wchar_t wide) { return text ? (int)wcrtomb(text, wide, NULL) : 0; }
size_t mbstowcs(wchar_t *to, const char *from, size_t size) { return mbsrtowcs(to, &from, size, &(mbstate_t){0}); }
size_t wcstombs(char *to, const wchar_t *from, size_t size) { return wcsrtombs(to, &from, size, NULL); }
size_t mbrlen(const char *text, size_t size, mbstate_t *state) { return mbrtowc(NULL, text, size, state); }
int mbsinit(const mbstate_t *state) { return !state || (!state->__missing && !state->__surrogate); }
wint_t btowc(int byte) { return (unsigned)byte < 0x80 ? (wint_t)byte : WEOF; }
int wctob(wint_t c) { return c < 0x80 ? (int)c : -1; }
size_t c32rtomb(char *text, char32_t c, mbstate_t *state) { return wcrtomb(text, (wchar_t)c, state); }

size_t mbrtoc32(char32_t *result, const char *text, size_t size, mbstate_t *state) {
    return mbrtowc((wchar_t *)result, text, size, state);
}

size_t mbrtoc16(char16_t *result, const char *text, size_t size, mbstate_t *state) {
    static mbstate_t own;
    if (!state) state = &own;
    wchar_t c = state->__surrogate;
    size_t used = c ? FROM_EARLIER_INPUT : mbrtowc(&c, text, size, state);
    if (used == INVALID || used == INCOMPLETE) return used;
    state->__surrogate = c > 0xffff ? 0xdc00 | (c & 0x3ff) : 0;
    if (result && text) *result = (char16_t)(c > 0xffff ? 0xd800 | (c - 0x10000) >> 10 : c);
    return used;
}

size_t c16rtomb(char *text, char16_t unit, mbstate_t *state) {
    static mbstate_t own;
    if (!state) state = &own;
    wchar_t high = state->__surrogate;
    state->__surrogate = 0;
    if (text && !high && (unit & 0xfc00) == 0xd800) return state->__surrogate = unit, 0;
    if (text && high && (unit & 0xfc00) != 0xdc00) return refuse(state);
    return wcrtomb(text, high ? 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)) : unit, state);
}
