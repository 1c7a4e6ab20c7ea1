// targets: vm x86_64
// The glibc for RISC-V that the tests use has none of the modules that iconv loads.
/* iconv, internet addresses, widths, versions and the other small conversions. */
#define _GNU_SOURCE
#include "digest.h"
#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

static void convert(const char *to, const char *from, const char *text, size_t size, size_t room) {
    char result[64], *input = (char *)text, *output = result;
    iconv_t converter = iconv_open(to, from);
    long count = (long)iconv(converter, &input, &size, &output, &room);
    printf("%s from %s: %ld, errno %d, %zu left:", to, from, count, count < 0 ? errno : 0, size);
    for (char *byte = result; byte < output; byte++) printf(" %02x", *byte & 0xff);
    printf("\n");
    iconv_close(converter);
}

static void encodings(void) {
    static const char *const names[] = {"UTF-8", "UTF-16", "UTF-16BE", "utf-32le", "UTF-32", "UCS-2", "UCS-4", "WCHAR_T", "ISO-8859-1", "ASCII", "ASCII//IGNORE"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) convert(names[i], "UTF-8", "aé€😀", 10, 64);
    convert("UTF-16LE", "UTF-8", "aé€", 6, 5);
    convert("UTF-16LE", "UTF-8", "a€", 3, 64);
    convert("UTF-16LE", "UTF-8", "a\xff!", 3, 64);
    convert("UTF-8", "UTF-16", "\xfe\xff\xd8\x3d\xde\x00", 6, 64);
    convert("UTF-8", "UTF-16", "\xff\xfex\0\x3d\xd8", 6, 64);
    convert("UTF-8", "UTF-16BE", "\xdc\x00\0x", 4, 64);
    convert("UTF-8", "LATIN1", "\xe9\0", 2, 64);
}

static void addresses(void) {
    static const char *const pieces[] = {"0", "1", "ffff", "0:0", ":", ":", ":", "::", "1:2:3:", "1.2.3.4", "256", ".", "0x1", "010", "1.2"};
    for (int round = 0; round < 3000; round++) {
        char text[80] = "", shown[INET6_ADDRSTRLEN];
        struct in6_addr address;
        for (int count = next() % 8; count >= 0; count--) strcat(text, PICK(pieces));
        for (int family = AF_INET; family <= AF_INET6; family += AF_INET6 - AF_INET)
            if (inet_pton(family, text, &address) == 1) note("%s is %s", text, inet_ntop(family, &address, shown, sizeof shown));
        if (inet_addr(text) != INADDR_NONE) note("%s is %s", text, inet_ntoa((struct in_addr){inet_addr(text)}));
    }
    report("addresses");
}

static void versions(void) {
    for (int round = 0; round < 3000; round++) {
        char texts[2][6] = {"", ""};
        for (int i = 0; i < 2; i++)
            for (int length = next() % 5; length > 0; length--) texts[i][length - 1] = "0001a9."[next() % 7];
        int order = strverscmp(texts[0], texts[1]);
        note("%s %s %d", texts[0], texts[1], (order > 0) - (order < 0));
    }
    report("versions");
}

static void locales(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    printf("%d %d %x %x", !!iswalpha_l(L'é', plain), !!iswalpha_l(L'é', unicode), towupper_l(L'é', plain), towupper_l(L'é', unicode));
    printf(" %d %g %d\n", !!isxdigit_l('f', plain), strtod_l("1.5", NULL, plain), strcasecmp_l("a", "A", unicode));
    printf("%d", uselocale(unicode) == LC_GLOBAL_LOCALE);
    printf(" %d %d\n", !!iswalpha(L'é'), uselocale(NULL) == unicode);
    for (size_t limit = 0; limit <= 7; limit++) {
        const char *const text = "aé€", *rest = text;
        const wchar_t *const wide_text = L"aé€", *wide_rest = wide_text;
        wchar_t wide[8];
        char bytes[8];
        size_t count = mbsnrtowcs(wide, &rest, limit, 8, &(mbstate_t){0}), size = wcsnrtombs(bytes, &wide_rest, limit, 8, &(mbstate_t){0});
        printf("%zu %ld %zu %ld|", count, rest ? rest - text : -1, size, wide_rest ? wide_rest - wide_text : -1);
    }
    uselocale(LC_GLOBAL_LOCALE);
    wchar_t copy[6];
    printf(" %d %ld %ld\n", !!iswalpha(L'é'), wcpcpy(copy, L"abc") - copy, wcpncpy(copy, L"ab", 5) - copy);
    freelocale(plain);
    freelocale(unicode);
}

int main(void) {
    locales();
    encodings();
    addresses();
    versions();
    for (int number = 0; number < 32; number++) note("%s", strsignal(number));
    report("signals");

    char options[] = "ro,size=4,other=1", *rest = options, *value, swapped[5] = "";
    while (*rest) {
        int found = getsubopt(&rest, (char *[]){"size", "ro", NULL}, &value);
        printf("%d %s\n", found, value ? value : "-");
    }
    swab("abcd", swapped, 4);
    puts(swapped);
    unsigned short parts[] = {1, 2, 3};
    printf("%ld", nrand48(parts));
    printf(" %ld", jrand48(parts));
    printf(" %f\n", erand48(parts));
    struct timeval time = {5, 1}, other = {1, 999999};
    timersub(&time, &other, &time);
    timeradd(&time, &other, &other);
    printf("%ld %ld %ld %ld %d\n", time.tv_sec, time.tv_usec, other.tv_sec, other.tv_usec, timercmp(&time, &other, <));

    printf("%d\n", wcwidth(L'é'));
    setlocale(LC_ALL, "C.UTF-8");
    printf("%d %d %d %d %d\n", wcwidth(L'é'), wcwidth(0x301), wcwidth(L'\n'), wcswidth(L"a漢字😀", 9), wcscasecmp(L"Éa", L"éA"));
    static const nl_item items[] = {CODESET, RADIXCHAR, D_T_FMT, T_FMT_AMPM, PM_STR, YESEXPR, DAY_1, ABDAY_7, MON_12, ABMON_2, ERA};
    for (size_t i = 0; i < sizeof items / sizeof *items; i++) printf("%s|", nl_langinfo(items[i]));
    printf("\n");
}
