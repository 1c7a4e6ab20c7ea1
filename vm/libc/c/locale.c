/* The locales "C" and "C.UTF-8". They differ only in whether the characters beyond ASCII have classes and cases. */
#include <bits/own.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

void __svm_note(const char *);

enum { UNKNOWN = -1, PLAIN, UNICODE };
static const char *const locale_names[] = {"C", "C.UTF-8"};
static const char *const category_names[LC_ALL] = {
    "LC_CTYPE", "LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY", "LC_MESSAGES",
};

/* The locale of each category. */
extern signed char __svm_locales[LC_ALL];

static int locale_named(const char *name, size_t length) {
    static const char *const names[][4] = {[PLAIN] = {"C", "POSIX"}, [UNICODE] = {"C.UTF-8", "C.utf8", "C.UTF8", "C.utf-8"}};
    for (int locale = PLAIN; locale <= UNICODE; locale++)
        for (int i = 0; i < 4 && names[locale][i]; i++)
            if (strncmp(names[locale][i], name, length) == 0 && !names[locale][i][length]) return locale;
    __svm_note("setlocale has only the locales C and C.UTF-8");
    return UNKNOWN;
}

/* The user's own locale is not the program's fault, so the nearest one stands in for any that is missing. */
static int locale_from_environment(int category) {
    const char *variables[] = {"LC_ALL", category_names[category], "LANG"};
    for (int i = 0; i < 3; i++) {
        const char *name = getenv(variables[i]);
        if (!name || !*name) continue;
        int locale = locale_named(name, strlen(name));
        if (locale != UNKNOWN) return locale;
        return strstr(name, ".UTF") || strstr(name, ".utf") ? UNICODE : PLAIN;
    }
    return PLAIN;
}

/* `name` may be a list such as `describe_all` makes. */
static int locale_for(int category, const char *name) {
    if (!*name) return locale_from_environment(category);
    const char *entry = strstr(name, category_names[category]);
    if (entry && strchr(entry, '=')) name = strchr(entry, '=') + 1;
    return locale_named(name, strcspn(name, ";"));
}

static char *describe_all(void) {
    static char list[128];
    int is_uniform = 1;
    *list = 0;
    for (int category = 0; category < LC_ALL; category++) {
        if (__svm_locales[category] != __svm_locales[0]) is_uniform = 0;
        if (category > 0) strcat(list, ";");
        strcat(strcat(strcat(list, category_names[category]), "="), locale_names[__svm_locales[category]]);
    }
    return is_uniform ? (char *)locale_names[__svm_locales[0]] : list;
}

char *setlocale(int category, const char *name) {
    if (category < 0 || category > LC_ALL) return NULL;
    signed char chosen[LC_ALL];
    for (int each = 0; each < LC_ALL; each++) {
        int changes = name && (category == each || category == LC_ALL);
        chosen[each] = changes ? (signed char)locale_for(each, name) : __svm_locales[each];
        if (chosen[each] == UNKNOWN) return NULL;
    }
    memcpy(__svm_locales, chosen, sizeof chosen);
    return category == LC_ALL ? describe_all() : (char *)locale_names[chosen[category]];
}

/* A locale as a value only says what LC_CTYPE is, so there are two, and neither needs to be freed. */
static const struct __svm_locale values[] = {[PLAIN] = {0}, [UNICODE] = {1}};

locale_t duplocale(locale_t locale) { return locale == LC_GLOBAL_LOCALE ? &values[__svm_locales[LC_CTYPE]] : locale; }
void freelocale(locale_t) {}

locale_t newlocale(int mask, const char *name, locale_t base) {
    if (!name || mask & ~LC_ALL_MASK) return errno = EINVAL, NULL;
    int locale = locale_for(LC_CTYPE, name);
    if (locale == UNKNOWN) return errno = ENOENT, NULL;
    if (mask & LC_CTYPE_MASK) return &values[locale];
    return base ? base : &values[PLAIN];
}

locale_t uselocale(locale_t locale) {
    locale_t before = __svm_own.locale ? __svm_own.locale : LC_GLOBAL_LOCALE;
    if (locale) __svm_own.locale = locale == LC_GLOBAL_LOCALE ? NULL : locale;
    return before;
}

struct lconv *localeconv(void) {
    static struct lconv conventions = {
        ".",      "",       "",       "",       "",       "",       "",       "",
        "",       "",       CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX,
        CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX,
    };
    return &conventions;
}
