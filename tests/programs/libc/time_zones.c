/* Every form of a POSIX rule in TZ, and strftime's flags and widths. */
#define _GNU_SOURCE
#include "digest.h"
#include <stdlib.h>
#include <time.h>

static const char *const rules[] = {
    "", "UTC0", "JST-9", "<+0545>-5:45", "<-03>+3", "LMT0:25:21", "CET-1CEST,M3.5.0,M10.5.0/3",
    "EST5EDT4,M3.2.0/2:30:15,M11.1.0/-1", "NZST-12NZDT,M9.5.0,M4.1.0/3", "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0",
    "IST-1GMT0,M10.5.0,M3.5.0/1", "AAA3BBB,J60,J300/25", "AAA3BBB,59/0,299/100", "IST-2IDT,M3.4.4/26,M10.5.0",
    ":AAA-2BBB,M2.5.1,M12.1.6",
};

static void note_fields(const struct tm *fields) {
    char text[128];
    strftime(text, sizeof text, "%F %T %a %j %z %Z %s", fields);
    note("%s %d %ld", text, fields->tm_isdst, fields->tm_gmtoff);
}

static void try_rule(const char *rule) {
    setenv("TZ", rule, 1);
    tzset();
    printf("%s %s %ld %d ", tzname[0], tzname[1], timezone, daylight);
    /* Only the moments next to a change of the clocks are noted, through a common year and a leap year. */
    struct tm before = {0}, fields;
    for (time_t time = 1672531200; time < 1735689600; time += 6 * 3600) {
        localtime_r(&time, &fields);
        for (time_t near = time - 6 * 3600; fields.tm_isdst != before.tm_isdst && near <= time; near += 900) {
            note_fields(localtime(&(time_t){near - 1}));
            note_fields(localtime(&near));
        }
        before = fields;
    }
    for (int i = 0; i < 30; i++) {
        time_t time = 40000000 + (time_t)(next() % 4000000000);
        note("%s", ctime(&time));
        fields = *localtime(&time);
        fields.tm_hour = 12;
        fields.tm_mday += 100;
        fields.tm_isdst = i % 3 - 1;
        note("%ld", (long)mktime(&fields));
        note_fields(&fields);
    }
    report(rule);
}

static void try_formats(int year) {
    static const char *const flags[] = {"", "-", "_", "0", "^", "#", "^#", "1", "7", "-7", "_7", "07", "^30", "E", "O"};
    struct tm fields = {5, 4, 15, 2, 0, year - 1900, 6, 1, .tm_gmtoff = -1800 * (year % 5), .tm_zone = "Zone"};
    for (const char *letter = "aAbBcCdDeFgGhHIjklmMnpPqrRsStTuUVwWxXyYzZ%"; *letter; letter++) {
        for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
            char format[16], text[64];
            sprintf(format, "[%%%s%c]", flags[i], *letter);
            strftime(text, sizeof text, format, &fields);
            note("%s %s", format, text);
        }
    }
}

int main(void) {
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) try_rule(rules[i]);
    setenv("TZ", "UTC0", 1);
    tzset();
    try_formats(2021);
    try_formats(512);
    try_formats(-1234);
    report("strftime");

    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    struct tm skipped = {0, 30, 2, 31, 2, 124, .tm_isdst = -1};
    mktime(&skipped);
    printf("%s", asctime(&skipped));
}
