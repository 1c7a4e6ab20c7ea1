/* Rare error numbers, numbers in narrow fields or of great length, and remainders of operands far apart. */
#define _GNU_SOURCE
#include "digest.h"
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void scan(const char *text, const char *format) {
    double value = -1;
    int used = -1;
    int count = sscanf(text, format, &value, &used);
    note("%.20s %s: %d %a %d", text, format, count, value, used);
}

static void long_number(const char *start, char filler, const char *end) {
    enum { LENGTH = 100000 };
    static char text[LENGTH + 64];
    strcpy((char *)memset(stpcpy(text, start), filler, LENGTH) + LENGTH, end);
    long integer = 0;
    scan(text, "%lf%n");
    sscanf(text, "%li", &integer);
    note("%a %ld", strtod(text, NULL), integer);
}

static double random_double(void) {
    double digits = (double)(long)next();
    return ldexp(digits, (int)(next() % 2090) - 1130);
}

int main(void) {
    char room[64];
    for (int number = -1; number < 140; number++) note("%s|%s", strerror(number), strerror_r(number, room, sizeof room));
    report("strerror");

    const char *texts[] = {"0x1p3", "-0x1.8p1", "0x", "0x.", "0x.8", "0xg", "1e+", ".", "-.5e1", ".e1", "0e", "00x1", "1.5.2", "infinity", "nanx"};
    const char *formats[] = {"%1lf%n", "%2lf%n", "%3lf%n", "%4lf%n", "%5lf%n", "%lf%n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        for (size_t j = 0; j < sizeof formats / sizeof *formats; j++) scan(texts[i], formats[j]);
    report("widths");

    long_number("0.", '0', "25e100001");
    long_number("1", '0', "e-100000");
    long_number("9007199254740993.", '0', "1");
    long_number("9007199254740993.", '0', "");
    long_number("-", '0', "17");
    long_number("0x1.00000000000008", '0', "1p4");
    long_number("1e", '9', "");
    report("long numbers");

    for (int i = 0; i < 2000; i++) {
        double x = random_double(), y = i % 2 ? random_double() : ldexp(x, -i % 9) * (1 + i % 3);
        int quotient = 0;
        double rest = remquo(x, y, &quotient);
        if (y != 0) note("%a %a: %a %a %d", x, y, remainder(x, y), rest, quotient % 8);
    }
    report("remainders");

    const char *volatile tag = "0x123";
    double tagged = nan(tag);
    unsigned long bits;
    memcpy(&bits, &tagged, sizeof bits);
    printf("%lx\n", bits);

    /* Sleep takes none of the processor's time. */
    clock_t before = clock();
    usleep(200000);
    printf("%d\n", clock() - before < CLOCKS_PER_SEC / 5);
}
