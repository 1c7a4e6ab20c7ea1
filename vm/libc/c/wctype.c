/* Wide character classes, which are those of ASCII. */
#include <ctype.h>
#include <string.h>
#include <wctype.h>

int iswalnum(wint_t c) { return isalnum((int)c); }
int iswalpha(wint_t c) { return isalpha((int)c); }
int iswblank(wint_t c) { return isblank((int)c); }
int iswcntrl(wint_t c) { return iscntrl((int)c); }
int iswdigit(wint_t c) { return isdigit((int)c); }
int iswgraph(wint_t c) { return isgraph((int)c); }
int iswlower(wint_t c) { return islower((int)c); }
int iswprint(wint_t c) { return isprint((int)c); }
int iswpunct(wint_t c) { return ispunct((int)c); }
int iswspace(wint_t c) { return isspace((int)c); }
int iswupper(wint_t c) { return isupper((int)c); }
int iswxdigit(wint_t c) { return isxdigit((int)c); }
wint_t towlower(wint_t c) { return (wint_t)tolower((int)c); }
wint_t towupper(wint_t c) { return (wint_t)toupper((int)c); }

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
