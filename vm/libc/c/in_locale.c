/* The functions that are given their locale. Only the classes and cases of wide characters depend on it. */
#define _GNU_SOURCE
#include <ctype.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

/* Returns what a call gives while the thread uses `locale`. */
#define RETURN_IN(locale, call) \
    locale_t before = uselocale(locale); \
    __auto_type result = call; \
    uselocale(before); \
    return result

#define CLASS(name) \
    int is##name##_l(int c, locale_t) { return is##name(c); } \
    int isw##name##_l(wint_t c, locale_t locale) { RETURN_IN(locale, isw##name(c)); }

CLASS(alnum) CLASS(alpha) CLASS(blank) CLASS(cntrl) CLASS(digit) CLASS(graph)
CLASS(lower) CLASS(print) CLASS(punct) CLASS(space) CLASS(upper) CLASS(xdigit)

wint_t towlower_l(wint_t c, locale_t locale) { RETURN_IN(locale, towlower(c)); }
wint_t towupper_l(wint_t c, locale_t locale) { RETURN_IN(locale, towupper(c)); }
wint_t towctrans_l(wint_t c, wctrans_t to, locale_t locale) { RETURN_IN(locale, towctrans(c, to)); }
int iswctype_l(wint_t c, wctype_t class, locale_t locale) { RETURN_IN(locale, iswctype(c, class)); }
int wcscasecmp_l(const wchar_t *a, const wchar_t *b, locale_t locale) { RETURN_IN(locale, wcscasecmp(a, b)); }
int wcsncasecmp_l(const wchar_t *a, const wchar_t *b, size_t most, locale_t locale) { RETURN_IN(locale, wcsncasecmp(a, b, most)); }

int tolower_l(int c, locale_t) { return tolower(c); }
int toupper_l(int c, locale_t) { return toupper(c); }
wctype_t wctype_l(const char *name, locale_t) { return wctype(name); }
wctrans_t wctrans_l(const char *name, locale_t) { return wctrans(name); }
int strcasecmp_l(const char *a, const char *b, locale_t) { return strcasecmp(a, b); }
int strncasecmp_l(const char *a, const char *b, size_t most, locale_t) { return strncasecmp(a, b, most); }
int strcoll_l(const char *a, const char *b, locale_t) { return strcoll(a, b); }
int wcscoll_l(const wchar_t *a, const wchar_t *b, locale_t) { return wcscoll(a, b); }
size_t strxfrm_l(char *to, const char *from, size_t size, locale_t) { return strxfrm(to, from, size); }
size_t wcsxfrm_l(wchar_t *to, const wchar_t *from, size_t size, locale_t) { return wcsxfrm(to, from, size); }
char *strerror_l(int number, locale_t) { return strerror(number); }
char *nl_langinfo_l(nl_item item, locale_t) { return nl_langinfo(item); }
double strtod_l(const char *text, char **end, locale_t) { return strtod(text, end); }
float strtof_l(const char *text, char **end, locale_t) { return strtof(text, end); }

size_t strftime_l(char *text, size_t size, const char *format, const struct tm *fields, locale_t) {
    return strftime(text, size, format, fields);
}
