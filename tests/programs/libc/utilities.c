/* Calendars, random numbers, sorting, strings and options give what glibc gives. */
#define _GNU_SOURCE
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <time.h>

#include "digest.h"

static int by_tens(const void *a, const void *b) { return *(const int *)a / 10 - *(const int *)b / 10; }
static int *array_start, *array_end, strays;

static int in_place(const void *a, const void *b) {
    strays += (int *)a < array_start || (int *)a >= array_end || (int *)b < array_start || (int *)b >= array_end;
    return by_tens(a, b);
}

static int sign(int n) { return (n > 0) - (n < 0); }
static long offset(const char *found, const char *start) { return found ? found - start : -1; }

static char *word(char *text, unsigned long longest) {
    unsigned long length = next() % longest;
    for (unsigned long i = 0; i < length; i++) text[i] = "abAB,\351"[next() % 6];
    text[length] = 0;
    return text;
}

static void options(void) {
    static char *const choices[] = {"-a", "-b", "-ab", "-bx", "-c", "-cy", "-z", "--", "-", "file", "--all", "--bytes=3",
                                    "--by", "--b", "--all=1", "--nothing"};
    static const struct option longs[] = {{"all", 0, 0, 'A'}, {"bytes", 1, 0, 'B'}, {"brief", 2, 0, 'C'}, {0}};
    static const char *const letters[] = {"ab:c::", ":ab:c::", "+ab:", "-ab:"};
    for (int i = 0; i < 2000; i++) {
        char *words[8] = {"program"};
        int count = 1 + (int)(next() % 7);
        for (int j = 1; j < count; j++) words[j] = PICK(choices);
        optind = opterr = 0;
        for (int c; (c = getopt_long(count, words, letters[i % 4], longs, NULL)) != -1;)
            note("%d %s", c, c != '?' && c != ':' && optarg ? optarg : "");
        for (int j = optind; j < count; j++) note("operand %s", words[j]);
    }
}

int main(void) {
    for (int i = 0; i < 2000; i++) {
        time_t when = (time_t)(next() % 20000000000) - 8000000000;
        struct tm fields = *gmtime(&when);
        char text[512];
        strftime(text, sizeof text, "%a %A %b %B %c %C %d %D %e %F %g %G %H %I %j %m %M %p %r %R %S %T %u %U %V %w %W %x %X "
                                    "%y %Y %z %Z %% %-d %_m %^a %Ey", &fields);
        note("%s %s", text, asctime(&fields));
        fields.tm_mon += (int)(next() % 60) - 30;
        fields.tm_mday -= (int)(next() % 900);
        when = timegm(&fields);
        note("%ld %d %d %d", (long)when, fields.tm_mon, fields.tm_wday, fields.tm_yday);
    }
    report("calendar");

    for (unsigned seed = 0; seed < 5; seed++) {
        unsigned own = seed;
        if (seed) srand(seed * 1000000007u), srand48(seed);
        for (int i = 0; i < 100; i++) note("%d", rand()), note("%d", rand_r(&own)), note("%a", drand48());
    }
    report("random");

    for (int count = 0; count < 400; count += 7) {
        int numbers[400];
        for (int i = 0; i < count; i++) numbers[i] = (int)(next() % 300);
        array_start = numbers, array_end = numbers + count;
        qsort(numbers, (size_t)count, sizeof *numbers, in_place);
        if (strays) puts("the comparison saw an element outside the array");
        for (int i = 0; i < count; i++) note("%d", numbers[i] / 10);
        note("%d", bsearch(&count, numbers, (size_t)count, sizeof *numbers, by_tens) != NULL);
    }
    report("sorting");

    for (int i = 0; i < 3000; i++) {
        char a[700] = "", b[8] = "", *rest;
        word(a, i % 10 ? 12 : 600), word(b, 5);
        size_t n = next() % 6;
        note("%d %d %d %d", sign(strcmp(a, b)), sign(strncmp(a, b, n)), sign(strcasecmp(a, b)), sign(memcmp(a, b, n)));
        note("%zu %zu %zu", strspn(a, b), strcspn(a, b), strnlen(a, n));
        note("%ld %ld %ld", offset(strstr(a, b), a), offset(strcasestr(a, b), a), offset(strpbrk(a, b), a));
        note("%ld %ld %ld", offset(strchr(a, *b), a), offset(strrchr(a, *b), a), offset(memchr(a, *b, n), a));
        note("%s", strncat(a, b, n));
        for (char *token = strtok_r(a, b, &rest); token; token = strtok_r(NULL, b, &rest)) note("%s", token);
    }
    for (int number = -1; number <= ELOOP; number++) note("%s", strerror(number));
    report("strings");

    options();
    report("options");
}
