/* Local time, by the POSIX rule in the variable TZ, such as CET-1CEST,M3.5.0,M10.5.0/3. Without one it is UTC. */
#include <bits/own.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int __svm_gmtime(time_t, struct tm *);
time_t __svm_timegm(const struct tm *);
size_t __svm_strftime(char *, size_t, const char *, const struct tm *, time_t);
void __svm_note(const char *);

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
enum { STANDARD, SUMMER };

/* When in each year the clocks change. */
struct change {
    /* The forms Jn, which never counts 29 February, n, which does, and Mm.w.d. */
    enum { JULIAN_DAY, DAY_OF_YEAR, WEEKDAY_OF_MONTH } form;
    int month, week, day;
    /* From midnight, on the clock as it stands before the change. */
    long seconds;
};

struct zone {
    char *names[2];
    /* Seconds east of Greenwich. */
    long offsets[2];
    int has_summer;
    struct change start, end;
};

#define UTC {.names = {"UTC", "UTC"}}

static struct zone zone = UTC;
char *tzname[2] = {"UTC", "UTC"};
long timezone;
int daylight;

/* A copy that is never freed, since any `struct tm` may point to it. Equal texts share one. */
static char *keep(const char *text, size_t length) {
    static struct kept {
        struct kept *next;
        char text[];
    } *all;
    for (struct kept *kept = all; kept; kept = kept->next)
        if (strncmp(kept->text, text, length) == 0 && !kept->text[length]) return kept->text;
    struct kept *kept = calloc(1, sizeof *kept + length + 1);
    if (!kept) return NULL;
    kept->next = all;
    all = kept;
    return memcpy(kept->text, text, length);
}

/* Each of the readers moves `*text` past what it reads, and says whether that was well formed. */
static int read_mark(const char **text, char mark) {
    if (**text != mark) return 0;
    ++*text;
    return 1;
}

static int read_number(const char **text, int least, int most, int *number) {
    if (!isdigit(**text)) return 0;
    for (*number = 0; isdigit(**text) && *number <= most; ++*text) *number = 10 * *number + **text - '0';
    return *number >= least && *number <= most;
}

static int read_name(const char **text, char **name) {
    int is_quoted = read_mark(text, '<');
    const char *start = *text;
    while (isalpha(**text) || (is_quoted && (isdigit(**text) || **text == '+' || **text == '-'))) ++*text;
    size_t length = (size_t)(*text - start);
    if (length < 3 || (is_quoted && !read_mark(text, '>'))) return 0;
    *name = keep(start, length);
    return *name != NULL;
}

static int read_duration(const char **text, int most_hours, long *duration) {
    int is_negative = read_mark(text, '-'), hours, minutes = 0, seconds = 0;
    if (!is_negative) read_mark(text, '+');
    if (!read_number(text, 0, most_hours, &hours)) return 0;
    if (read_mark(text, ':') && !read_number(text, 0, 59, &minutes)) return 0;
    if (read_mark(text, ':') && !read_number(text, 0, 59, &seconds)) return 0;
    *duration = (is_negative ? -1 : 1) * (hours * HOUR + minutes * MINUTE + seconds);
    return 1;
}

/* TZ counts westwards. */
static int read_offset(const char **text, long *offset) {
    if (!read_duration(text, 24, offset)) return 0;
    *offset = -*offset;
    return 1;
}

static int read_date(const char **text, struct change *change) {
    if (read_mark(text, 'J')) {
        change->form = JULIAN_DAY;
        return read_number(text, 1, 365, &change->day);
    }
    if (read_mark(text, 'M')) {
        change->form = WEEKDAY_OF_MONTH;
        return read_number(text, 1, 12, &change->month) && read_mark(text, '.') && read_number(text, 1, 5, &change->week) &&
               read_mark(text, '.') && read_number(text, 0, 6, &change->day);
    }
    change->form = DAY_OF_YEAR;
    return read_number(text, 0, 365, &change->day);
}

static int read_change(const char **text, struct change *change) {
    change->seconds = 2 * HOUR;
    if (!read_mark(text, ',') || !read_date(text, change)) return 0;
    return !read_mark(text, '/') || read_duration(text, 167, &change->seconds);
}

static int read_zone(const char *text, struct zone *found) {
    read_mark(&text, ':');
    if (strncmp(text, "Etc/", 4) == 0 && strlen(text) == 7) text += 4;
    if (!*text) text = "UTC0";
    if (strcmp(text, "UTC") == 0) text = "UTC0";
    if (strcmp(text, "GMT") == 0) text = "GMT0";
    if (!read_name(&text, &found->names[STANDARD]) || !read_offset(&text, &found->offsets[STANDARD])) return 0;
    found->names[SUMMER] = found->names[STANDARD];
    found->offsets[SUMMER] = found->offsets[STANDARD] + HOUR;
    found->has_summer = *text != 0;
    if (!found->has_summer) return 1;
    if (!read_name(&text, &found->names[SUMMER])) return 0;
    if (*text && *text != ',' && !read_offset(&text, &found->offsets[SUMMER])) return 0;
    /* A zone that gives no dates has those of the United States. */
    if (!*text || strcmp(text, ",") == 0) text = ",M3.2.0,M11.1.0";
    return read_change(&text, &found->start) && read_change(&text, &found->end) && !*text;
}

/* Follows TZ, if that has changed. */
static void refresh(void) {
    UNINTERRUPTED;
    static const char *current = "";
    const char *rule = getenv("TZ");
    if (!rule) rule = "";
    if (current && strcmp(rule, current) == 0) return;
    current = keep(rule, strlen(rule));
    if (!read_zone(rule, &zone)) {
        __svm_note("TZ is no POSIX rule such as CET-1CEST,M3.5.0,M10.5.0/3, and there are no zone files: local time is UTC");
        zone = (struct zone)UTC;
    }
    tzname[STANDARD] = zone.names[STANDARD];
    tzname[SUMMER] = zone.names[SUMMER];
    timezone = -zone.offsets[STANDARD];
    daylight = zone.has_summer;
}

void tzset(void) { refresh(); }

/* The days from 1970 to the first of a month. The year and month are counted as in a `struct tm`. */
static long first_of_month(int year, int month) {
    return __svm_timegm(&(struct tm){.tm_year = year, .tm_mon = month, .tm_mday = 1}) / DAY;
}

static long day_of_change(const struct change *change, int year) {
    enum { MARCH = 2, FIRST_OF_MARCH = 60, THURSDAY = 4 };
    if (change->form == DAY_OF_YEAR) return first_of_month(year, 0) + change->day;
    if (change->form == JULIAN_DAY) {
        if (change->day < FIRST_OF_MARCH) return first_of_month(year, 0) + change->day - 1;
        return first_of_month(year, MARCH) + change->day - FIRST_OF_MARCH;
    }
    long first = first_of_month(year, change->month - 1);
    long wait = ((change->day - THURSDAY - first) % 7 + 7) % 7;
    long day = first + wait + 7 * (change->week - 1);
    /* The fifth week means the last. */
    return day < first_of_month(year, change->month) ? day : day - 7;
}

static int is_summer(time_t time) {
    struct tm fields;
    if (!zone.has_summer || __svm_gmtime(time, &fields) != 0) return 0;
    time_t start = day_of_change(&zone.start, fields.tm_year) * DAY + zone.start.seconds - zone.offsets[STANDARD];
    time_t end = day_of_change(&zone.end, fields.tm_year) * DAY + zone.end.seconds - zone.offsets[SUMMER];
    /* South of the equator, summer lasts into the next year. */
    return start <= end ? time >= start && time < end : time >= start || time < end;
}

static struct tm *split(time_t time, struct tm *fields) {
    int season = is_summer(time);
    if (__builtin_add_overflow(time, zone.offsets[season], &time)) {
        errno = EOVERFLOW;
        return NULL;
    }
    if (__svm_gmtime(time, fields) != 0) return NULL;
    fields->tm_isdst = season;
    fields->tm_gmtoff = zone.offsets[season];
    fields->tm_zone = zone.names[season];
    return fields;
}

static struct tm *local_fields(const time_t *time, struct tm *fields) {
    refresh();
    return split(*time, fields);
}

struct tm *localtime_r(const time_t *time, struct tm *fields) { return local_fields(time, fields); }

struct tm *localtime(const time_t *time) {
    extern struct tm __svm_shared_fields;
    return local_fields(time, &__svm_shared_fields);
}

static time_t moment_of(const struct tm *fields) {
    refresh();
    time_t on_the_clock = __svm_timegm(fields);
    int season = fields->tm_isdst < 0 ? is_summer(on_the_clock - zone.offsets[SUMMER]) : fields->tm_isdst > 0;
    if (season == SUMMER && !zone.has_summer) return on_the_clock - zone.offsets[STANDARD] - HOUR;
    return on_the_clock - zone.offsets[season];
}

time_t mktime(struct tm *fields) {
    time_t time = moment_of(fields);
    return split(time, fields) ? time : -1;
}

char *ctime_r(const time_t *time, char *text) { return asctime_r(local_fields(time, &(struct tm){0}), text); }
char *ctime(const time_t *time) { return asctime(localtime(time)); }

size_t strftime(char *text, size_t size, const char *format, const struct tm *fields) {
    struct tm named = *fields;
    time_t time = moment_of(fields);
    if (!named.tm_zone) named.tm_zone = named.tm_isdst < 0 ? "" : zone.names[named.tm_isdst > 0];
    return __svm_strftime(text, size, format, &named, time);
}
