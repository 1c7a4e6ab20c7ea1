/* Reading dates and times, in the "C" locale. */
#include <ctype.h>
#include <string.h>
#include <time.h>

int __svm_gmtime(time_t, struct tm *);
time_t __svm_timegm(const struct tm *);

static const char *const weekdays[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", NULL};
static const char *const months[] = {
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December", NULL,
};
static const char *const halves[] = {"AM", "PM", NULL};

/* Some fields depend on several conversions, which may come in any order. A number is -1 until it has been read. */
struct reader {
    const char *text;
    struct tm *fields;
    int century, year_of_century, hour_of_half, half, week, first_day_of_week;
    int has_year, has_month, has_day, has_weekday, has_day_of_year;
};

static void skip_spaces(struct reader *reader) {
    while (isspace((unsigned char)*reader->text)) reader->text++;
}

/* Each of the readers says whether the text had what it wanted. This one stores the number less `origin`. */
static int read_number(struct reader *reader, int least, int most, int origin, int *field) {
    skip_spaces(reader);
    if (!isdigit((unsigned char)*reader->text)) return 0;
    int number = 0;
    for (int digits = most; digits > 0 && isdigit((unsigned char)*reader->text) && 10 * number <= most; digits /= 10)
        number = 10 * number + *reader->text++ - '0';
    if (number < least || number > most) return 0;
    *field = number - origin;
    return 1;
}

/* A name may be given in full or by its first three letters. */
static int read_name(struct reader *reader, const char *const names[], int *field) {
    for (int i = 0; names[i]; i++) {
        size_t length = strlen(names[i]);
        if (strncasecmp(reader->text, names[i], length) != 0) length = 3;
        if (strncasecmp(reader->text, names[i], length) != 0) continue;
        reader->text += length;
        *field = i;
        return 1;
    }
    return 0;
}

static int read_two_digits(struct reader *reader, int *number) {
    if (!isdigit((unsigned char)reader->text[0]) || !isdigit((unsigned char)reader->text[1])) return 0;
    *number = 10 * (reader->text[0] - '0') + reader->text[1] - '0';
    reader->text += 2;
    return 1;
}

static int read_offset(struct reader *reader) {
    int hours = 0, minutes = 0;
    skip_spaces(reader);
    char sign = *reader->text++;
    if (sign != 'Z') {
        if ((sign != '+' && sign != '-') || !read_two_digits(reader, &hours)) return 0;
        if (*reader->text == ':' && isdigit((unsigned char)reader->text[1])) reader->text++;
        if (isdigit((unsigned char)*reader->text) && (!read_two_digits(reader, &minutes) || minutes > 59)) return 0;
    }
    reader->fields->tm_gmtoff = (sign == '-' ? -60 : 60) * (60 * hours + minutes);
    return 1;
}

static int read_seconds(struct reader *reader) {
    time_t time = 0;
    if (!isdigit((unsigned char)*reader->text)) return 0;
    while (isdigit((unsigned char)*reader->text))
        if (__builtin_mul_overflow(time, 10, &time) || __builtin_add_overflow(time, *reader->text++ - '0', &time)) return 0;
    return localtime_r(&time, reader->fields) != NULL;
}

static int read_format(struct reader *reader, const char *format);

static int read_conversion(struct reader *reader, char letter) {
    struct tm *fields = reader->fields;
    int unused;
    switch (letter) {
    case 'a': case 'A': return reader->has_weekday = read_name(reader, weekdays, &fields->tm_wday);
    case 'b': case 'B': case 'h': return reader->has_month = read_name(reader, months, &fields->tm_mon);
    case 'c': return read_format(reader, "%a %b %e %H:%M:%S %Y");
    case 'C': return reader->has_year = read_number(reader, 0, 99, 0, &reader->century);
    case 'd': case 'e': return reader->has_day = read_number(reader, 1, 31, 0, &fields->tm_mday);
    case 'D': case 'x': return read_format(reader, "%m/%d/%y");
    case 'F': return read_format(reader, "%Y-%m-%d");
    case 'g': case 'V': return read_number(reader, 0, letter == 'V' ? 53 : 99, 0, &unused);
    case 'G': return read_number(reader, 0, 9999, 0, &unused);
    case 'H': case 'k':
        reader->hour_of_half = -1;
        return read_number(reader, 0, 23, 0, &fields->tm_hour);
    case 'I': case 'l': return read_number(reader, 1, 12, 0, &reader->hour_of_half);
    case 'j': return reader->has_day_of_year = read_number(reader, 1, 366, 1, &fields->tm_yday);
    case 'm': return reader->has_month = read_number(reader, 1, 12, 1, &fields->tm_mon);
    case 'M': return read_number(reader, 0, 59, 0, &fields->tm_min);
    case 'n': case 't': return read_format(reader, " ");
    case 'p': return read_name(reader, halves, &reader->half);
    case 'r': return read_format(reader, "%I:%M:%S %p");
    case 'R': return read_format(reader, "%H:%M");
    case 's': return read_seconds(reader);
    case 'S': return read_number(reader, 0, 61, 0, &fields->tm_sec);
    case 'T': case 'X': return read_format(reader, "%H:%M:%S");
    case 'u':
        reader->has_weekday = read_number(reader, 1, 7, 0, &fields->tm_wday);
        fields->tm_wday %= 7;
        return reader->has_weekday;
    case 'U': case 'W':
        reader->first_day_of_week = letter == 'W';
        return read_number(reader, 0, 53, 0, &reader->week);
    case 'w': return reader->has_weekday = read_number(reader, 0, 6, 0, &fields->tm_wday);
    case 'y': return reader->has_year = read_number(reader, 0, 99, 0, &reader->year_of_century);
    case 'Y':
        reader->year_of_century = -1;
        return reader->has_year = read_number(reader, 0, 9999, 1900, &fields->tm_year);
    case 'z': return read_offset(reader);
    case 'Z':
        skip_spaces(reader);
        reader->text += strcspn(reader->text, " \t\n\v\f\r");
        return 1;
    case '%': return *reader->text++ == '%';
    default: return 0;
    }
}

static int read_format(struct reader *reader, const char *format) {
    for (; *format; format++) {
        if (isspace((unsigned char)*format)) {
            skip_spaces(reader);
        } else if (*format != '%') {
            if (*reader->text++ != *format) return 0;
        } else {
            /* The flags, widths and modifiers of strftime change nothing here. */
            format += 1 + strspn(format + 1, "-_^#0123456789EO");
            if (!read_conversion(reader, *format)) return 0;
        }
    }
    return 1;
}

/* The full date of a day that may lie outside its month. */
static struct tm date(int year, int month, int day) {
    struct tm fields = {.tm_year = year, .tm_mon = month, .tm_mday = day};
    __svm_gmtime(__svm_timegm(&fields), &fields);
    return fields;
}

/* Works out the fields that follow from those that were read. */
static void complete(struct reader *reader) {
    struct tm *fields = reader->fields;
    if (reader->hour_of_half >= 0) fields->tm_hour = reader->hour_of_half % 12 + 12 * reader->half;
    if (reader->century >= 0) fields->tm_year = 100 * (reader->century - 19) + (reader->year_of_century < 0 ? 0 : reader->year_of_century);
    else if (reader->year_of_century >= 0) fields->tm_year = reader->year_of_century + (reader->year_of_century < 69 ? 100 : 0);

    int is_by_week = reader->week >= 0 && reader->has_weekday;
    if (is_by_week && !reader->has_day_of_year) {
        int first_week = (7 + reader->first_day_of_week - date(fields->tm_year, 0, 1).tm_wday) % 7;
        fields->tm_yday = first_week + 7 * (reader->week - 1) + (fields->tm_wday - reader->first_day_of_week + 7) % 7;
        reader->has_day_of_year = 1;
    }
    if (!reader->has_year && !reader->has_month && !reader->has_day && !is_by_week) return;
    if (reader->has_day_of_year) {
        struct tm counted = date(fields->tm_year, 0, fields->tm_yday + 1);
        if (!reader->has_month) fields->tm_mon = counted.tm_mon;
        if (!reader->has_day) fields->tm_mday = counted.tm_mday;
    }
    struct tm first = date(fields->tm_year, fields->tm_mon, 1);
    if (!reader->has_weekday) fields->tm_wday = date(fields->tm_year, fields->tm_mon, fields->tm_mday).tm_wday;
    if (!reader->has_day_of_year) fields->tm_yday = first.tm_yday + fields->tm_mday - 1;
}

char *strptime(const char *text, const char *format, struct tm *fields) {
    struct reader reader = {text, fields, .century = -1, .year_of_century = -1, .hour_of_half = -1, .week = -1};
    if (!read_format(&reader, format)) return NULL;
    complete(&reader);
    return (char *)reader.text;
}
