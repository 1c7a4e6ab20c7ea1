// Uses what the library returns or fills in: its own objects, and pointers into ours.
#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <time.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

int main(void) {
    struct { char line[32]; char *words[4]; } text = {"pear 12 apple"};
    int count = 0;
    for (char *word = strtok(text.line, " "); word; word = strtok(NULL, " "))
        text.words[count++] = word;
    qsort(text.words, count, sizeof text.words[0], compare);
    char *key = "apple", *end;
    char **found = bsearch(&key, text.words, count, sizeof key, compare);
    long number = strtol(text.words[0], &end, 10);
    printf("%td %ld %td\n", found - text.words, number, end - text.line);

    time_t epoch = 86400;
    struct tm *day = gmtime(&epoch);
    char date[16];
    strftime(date, sizeof date, "%F", day);
    errno = ERANGE;
    int exponent;
    double fraction = frexp(12.0, &exponent);
    div_t parts = div(17, 5);
    printf("%s %c %g %d %d %d\n", date, strerror(errno)[0], fraction, exponent, parts.rem, !!isalpha(EOF));
    printf("%s %.3s\n", localeconv()->decimal_point, (char[3]){'a', 'b', 'c'});

    FILE *file = tmpfile();
    fputs("one\ntwo\n", file);
    rewind(file);
    char *line = NULL, rest[16];
    size_t room = 0;
    getline(&line, &room, file);
    size_t size = fread(rest, 1, sizeof rest, file);
    printf("%s%.*s", line, (int)size, rest);
    free(line);
    fclose(file);
}
