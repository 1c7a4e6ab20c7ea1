/* Conversions among the encodings of Unicode, ASCII and Latin-1. */
#include <bits/internal.h>
#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { BYTE_ORDER_MARK = 0xfeff, LAST_CHARACTER = 0x10ffff };

struct encoding {
    /* In capitals, without punctuation. */
    const char *name;
    /* The bytes of one unit, or 0 for UTF-8. */
    int unit;
    unsigned last;
    int is_big_endian;
    /* Whether a byte order mark is yet to be read or written. */
    int awaits_mark;
};

static const struct encoding encodings[] = {
    {"", 0, LAST_CHARACTER},           {"UTF8", 0, LAST_CHARACTER},       {"ASCII", 1, 0x7f},
    {"USASCII", 1, 0x7f},              {"ANSIX341968", 1, 0x7f},          {"LATIN1", 1, 0xff},
    {"ISO88591", 1, 0xff},             {"UTF16", 2, LAST_CHARACTER, 0, 1}, {"UTF16LE", 2, LAST_CHARACTER},
    {"UTF16BE", 2, LAST_CHARACTER, 1}, {"UCS2", 2, 0xffff},               {"UCS2LE", 2, 0xffff},
    {"UCS2BE", 2, 0xffff, 1},          {"UTF32", 4, LAST_CHARACTER, 0, 1}, {"UTF32LE", 4, LAST_CHARACTER},
    {"UTF32BE", 4, LAST_CHARACTER, 1}, {"UCS4", 4, LAST_CHARACTER, 1},    {"UCS4LE", 4, LAST_CHARACTER},
    {"UCS4BE", 4, LAST_CHARACTER, 1},  {"WCHART", 4, LAST_CHARACTER},
};

struct converter {
    const struct encoding *first_from, *first_to;
    struct encoding from, to;
    int replaces, ignores;
};

static const struct encoding *encoding_named(const char *name) {
    char plain[16];
    size_t length = 0;
    for (; *name && *name != '/' && length < sizeof plain - 1; name++)
        if (isalnum((unsigned char)*name)) plain[length++] = (char)toupper(*name);
    plain[length] = 0;
    for (size_t i = 0; i < sizeof encodings / sizeof *encodings; i++)
        if (strcmp(encodings[i].name, plain) == 0) return &encodings[i];
    __svm_note("iconv has only UTF-8, UTF-16, UTF-32, UCS-2, UCS-4, ASCII and Latin-1");
    errno = EINVAL;
    return NULL;
}

iconv_t iconv_open(const char *to_name, const char *from_name) {
    const struct encoding *from = encoding_named(from_name), *to = encoding_named(to_name);
    struct converter *converter = from && to ? malloc(sizeof *converter) : NULL;
    if (!converter) return (iconv_t)-1;
    *converter = (struct converter){from, to, *from, *to, !!strstr(to_name, "/TRANSLIT"), !!strstr(to_name, "/IGNORE")};
    return converter;
}

int iconv_close(iconv_t converter) {
    free(converter);
    return 0;
}

static unsigned read_unit(const struct encoding *from, const char *bytes) {
    unsigned value = 0;
    for (int i = 0; i < from->unit; i++) value = value << 8 | (unsigned char)bytes[from->is_big_endian ? i : from->unit - 1 - i];
    return value;
}

static int write_unit(const struct encoding *to, unsigned value, char *bytes) {
    for (int i = 0; i < to->unit; i++, value >>= 8) bytes[to->is_big_endian ? to->unit - 1 - i : i] = (char)value;
    return to->unit;
}

/* Gives the length of the first character, or else an error number negated. */
static int decode(const struct encoding *from, const char *bytes, size_t size, unsigned *c) {
    if (from->unit == 0) {
        int length = (int)mbrtowc((wchar_t *)c, bytes, size, &(mbstate_t){0});
        return length == -1 ? -EILSEQ : length == -2 ? -EINVAL : length == 0 ? 1 : length;
    }
    if (size < (size_t)from->unit) return -EINVAL;
    *c = read_unit(from, bytes);
    if (*c < 0xd800 || *c > 0xdfff) return *c <= from->last ? from->unit : -EILSEQ;
    if (from->unit != 2 || from->last != LAST_CHARACTER || *c >= 0xdc00) return -EILSEQ;
    if (size < 4) return -EINVAL;
    unsigned low = read_unit(from, bytes + 2);
    *c = 0x10000 + ((*c & 0x3ff) << 10 | (low & 0x3ff));
    return (low & 0xfc00) == 0xdc00 ? 4 : -EILSEQ;
}

static int encode(const struct encoding *to, unsigned c, char *bytes) {
    if (to->unit == 0) return (int)wcrtomb(bytes, (wchar_t)c, NULL);
    if (to->unit != 2 || c <= 0xffff) return write_unit(to, c, bytes);
    write_unit(to, 0xd800 | (c - 0x10000) >> 10, bytes);
    return 2 + write_unit(to, 0xdc00 | (c & 0x3ff), bytes + 2);
}

static int put(const struct encoding *to, unsigned c, char **output, size_t *room) {
    char bytes[4];
    size_t length = (size_t)encode(to, c, bytes);
    if (length > *room) return fail(E2BIG);
    memcpy(*output, bytes, length);
    *output += length;
    *room -= length;
    return 0;
}

/* Takes the byte order from a mark, and gives the length of that. */
static int read_mark(struct encoding *from, const char *bytes) {
    from->awaits_mark = 0;
    for (from->is_big_endian = 1; from->is_big_endian >= 0; from->is_big_endian--)
        if (read_unit(from, bytes) == BYTE_ORDER_MARK) return from->unit;
    return from->is_big_endian = 0;
}

size_t iconv(iconv_t handle, char **input, size_t *size, char **output, size_t *room) {
    struct converter *converter = handle;
    struct encoding *from = &converter->from, *to = &converter->to;
    size_t replaced = 0, ignored = 0;
    if (!input || !*input) {
        *from = *converter->first_from;
        *to = *converter->first_to;
        return 0;
    }
    int length = from->awaits_mark && *size >= (size_t)from->unit ? read_mark(from, *input) : 0;
    for (;;) {
        unsigned c;
        *input += length;
        *size -= (size_t)length;
        if (*size == 0) return ignored ? (size_t)fail(EILSEQ) : replaced;
        length = decode(from, *input, *size, &c);
        if (length > 0 && c > to->last && converter->replaces) {
            __svm_note("iconv transliterates each character as a question mark");
            c = '?';
            replaced++;
        }
        if (length == -EILSEQ || (length > 0 && c > to->last)) {
            if (!converter->ignores) return (size_t)fail(EILSEQ);
            if (length < 0) length = from->unit ? from->unit : 1;
            ignored++;
            continue;
        }
        if (length < 0) return (size_t)fail(-length);
        if (to->awaits_mark && put(to, BYTE_ORDER_MARK, output, room) != 0) return (size_t)-1;
        to->awaits_mark = 0;
        if (put(to, c, output, room) != 0) return (size_t)-1;
    }
}
