/* Wide character classes. The host knows those beyond ASCII, which only the locale "C.UTF-8" has. */
#include <bits/own.h>
#include <ctype.h>
#include <locale.h>
#include <string.h>
#include <wctype.h>

int __svm_is_in_class(wint_t, int class);
wint_t __svm_to_case(wint_t, int upper);

/* What setlocale has chosen for each category: zero for "C". It is here so that the classes need no more of locale.c. */
signed char __svm_locales[LC_ALL];

enum { ALNUM = 1, ALPHA, BLANK, CNTRL, DIGIT, GRAPH, LOWER, PRINT, PUNCT, SPACE, UPPER, XDIGIT };

int __svm_is_unicode(void) { return __svm_own.locale ? __svm_own.locale->is_unicode : __svm_locales[LC_CTYPE]; }

static int asks_host(wint_t c) { return c >= 0x80 && __svm_is_unicode(); }

int iswalnum(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, ALNUM) : isalnum((int)c); }
int iswalpha(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, ALPHA) : isalpha((int)c); }
int iswblank(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, BLANK) : isblank((int)c); }
int iswcntrl(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, CNTRL) : iscntrl((int)c); }
int iswdigit(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, DIGIT) : isdigit((int)c); }
int iswgraph(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, GRAPH) : isgraph((int)c); }
int iswlower(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, LOWER) : islower((int)c); }
int iswprint(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, PRINT) : isprint((int)c); }
int iswpunct(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, PUNCT) : ispunct((int)c); }
int iswspace(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, SPACE) : isspace((int)c); }
int iswupper(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, UPPER) : isupper((int)c); }
int iswxdigit(wint_t c) { return asks_host(c) ? __svm_is_in_class(c, XDIGIT) : isxdigit((int)c); }
wint_t towlower(wint_t c) { return asks_host(c) ? __svm_to_case(c, 0) : (wint_t)tolower((int)c); }
wint_t towupper(wint_t c) { return asks_host(c) ? __svm_to_case(c, 1) : (wint_t)toupper((int)c); }

static const struct {
    const char *name;
    int (*test)(wint_t);
} classes[] = {
    {"alnum", iswalnum}, {"alpha", iswalpha}, {"blank", iswblank}, {"cntrl", iswcntrl},
    {"digit", iswdigit}, {"graph", iswgraph}, {"lower", iswlower}, {"print", iswprint},
    {"punct", iswpunct}, {"space", iswspace}, {"upper", iswupper}, {"xdigit", iswxdigit},
};

wctype_t wctype(const char *name) {
    wctype_t number = sizeof classes / sizeof *classes;
    while (number > 0 && strcmp(name, classes[number - 1].name) != 0) number--;
    return number;
}

int iswctype(wint_t c, wctype_t number) { return number != 0 && classes[number - 1].test(c); }

enum { TO_LOWER = 1, TO_UPPER };

wctrans_t wctrans(const char *name) { return !strcmp(name, "tolower") ? TO_LOWER : !strcmp(name, "toupper") ? TO_UPPER : 0; }
wint_t towctrans(wint_t c, wctrans_t to) { return to == TO_LOWER ? towlower(c) : to == TO_UPPER ? towupper(c) : c; }
