// unchecked: bad-call
// targets: vm x86_64
/* printf, scanf, strtod and strtol on many random inputs give what glibc gives. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "digest.h"

static const char *const flags[] = {"", "", "-", "+", " ", "#", "0", "-0", "+0", "# ", "#0"};
static const char *const widths[] = {"", "", "1", "7", "24"};
static const char *const precisions[] = {"", "", ".", ".0", ".1", ".2", ".5", ".13", ".17", ".40"};

static const char *conversion(const char *ending) {
    static char format[32];
    const char *flag = PICK(flags), *width = PICK(widths), *precision = PICK(precisions);
    sprintf(format, "[%%%s%s%s%s]", flag, width, precision, ending);
    return format;
}

static double any_double(void) {
    static const double edges[] = {0, -0.0, 0.5, 1.5, 2.5, 9.5, 0.0001, 0.00009999996, 1e15, 1e100, 5e-324, INFINITY, NAN};
    unsigned long bits = next();
    double value;
    memcpy(&value, &bits, sizeof value);
    switch (next() % 4) {
    case 0: return isnan(value) ? 1 : value;
    case 1: return (double)(long)(bits % 20001) / 16 - 600;
    case 2: return (double)(long)(bits % 2000001) / 1000;
    default: return PICK(edges);
    }
}

static const char *number_like(void) {
    static const char *const pieces[] = {
        " ", "-", "+", "0", "0", "1", "7", "9", ".", ".", "e", "e-", "e+3", "0x", "0X1", "p", "p-1074", "p1023", "f", "8", "e308",
        "e-324", "e-45", "inf", "INFINITY", "nan", "(12)", "z", "9223372036854775807", "18446744073709551616", "00000000000001",
    };
    static char text[256];
    text[0] = 0;
    for (unsigned long count = next() % 6; count > 0; count--) strcat(text, PICK(pieces));
    return text;
}

int main(void) {
    static const char *const ints[] = {"d", "i", "u", "x", "X", "o", "hd", "hhd", "hhu", "hx"};
    static const char *const longs[] = {"ld", "llu", "zx", "jd", "to", "lX"};
    static const char *const floats[] = {"f", "F", "e", "E", "g", "G", "a", "A"};
    static const char *const words[] = {"", "a", "seven..", "a rather longer string"};
    for (int i = 0; i < 3000; i++) {
        unsigned long bits = next(), value = i % 5 ? bits >> next() % 64 : 0;
        note(conversion(PICK(ints)), (int)value);
        note(conversion(PICK(longs)), i % 2 ? value : -value);
        note(conversion("s"), words[i % 4]);
        note(conversion("c"), 'a' + i % 26);
    }
    report("integers and strings");
    for (int i = 0; i < 10000; i++) {
        double value = any_double();
        note(conversion(PICK(floats)), value);
    }
    note("%.1200f %.1200e", 5e-324, 0.1);
    note("%2$s %1$*3$d %%", 1, "two", 4);
    report("floats");

    for (int i = 0; i < 10000; i++) {
        static const int bases[] = {0, 0, 2, 8, 10, 16, 36};
        const char *text = number_like();
        char *end;
        errno = 0;
        double wide = strtod(text, &end);
        note("strtod %s %a %d %d", text, wide, (int)(end - text), errno);
        errno = 0;
        float narrow = strtof(text, &end);
        note("strtof %s %a %d %d", text, isnan(narrow) ? 0.25 : narrow, (int)(end - text), errno);
        errno = 0;
        int base = PICK(bases);
        unsigned long integer = i % 2 ? (unsigned long)strtol(text, &end, base) : strtoul(text, &end, base);
        note("strtol %s %d %lx %d %d", text, base, integer, (int)(end - text), errno);
    }
    report("conversions");

    for (int i = 0; i < 10000; i++) {
        static const char *const formats[] = {"%ld%n",  "%li%n",      "%lu%n",    "%lx%n",   "%lo%n",  "%3ld%n", "%2li%n",
                                              "%lf%n",  "%lg%n",      "%5s%n",    "%3c%n",   "%hhd%n", " -%ld%n", "%*d.%ld%n",
                                              "%f%n",   "%7[^.e]%n",  "%7[0-7x-]%n"};
        const char *text = number_like(), *format = PICK(formats);
        unsigned long stored = 0;
        int used = -1, count = sscanf(text, format, &stored, &used);
        note("sscanf '%s' %s %d %lx %d", text, format, count, stored, used);
    }
    report("scanning");
}
