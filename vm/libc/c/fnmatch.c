/* Matching a name against a pattern of the shell. Both are taken as bytes, as in the "C" locale. */
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <wctype.h>

static int fold(int c, int flags) { return flags & FNM_CASEFOLD ? tolower(c) : c; }

static int take_character(const char **pattern, int flags) {
    if (**pattern == '\\' && (*pattern)[1] && !(flags & FNM_NOESCAPE)) ++*pattern;
    return fold((unsigned char)*(*pattern)++, flags);
}

/* If a class such as [:alpha:] comes next, this takes it. */
static wctype_t take_class(const char **pattern) {
    char name[8] = "";
    if (strncmp(*pattern, "[:", 2) != 0) return 0;
    size_t length = strcspn(*pattern + 2, ":");
    if (length >= sizeof name || strncmp(*pattern + 2 + length, ":]", 2) != 0) return 0;
    wctype_t class = wctype(memcpy(name, *pattern + 2, length));
    if (class) *pattern += length + 4;
    return class;
}

/* Takes what follows a '[', and says whether `c` is in that set. Gives -1, and takes nothing, if the set never ends. */
static int take_set(const char **pattern, int c, int flags) {
    const char *next = *pattern;
    int is_negated = *next == '!' || *next == '^', is_member = 0;
    next += is_negated;
    do {
        if (!*next) return -1;
        wctype_t class = take_class(&next);
        if (class) {
            if (c < 0x80 && iswctype((wint_t)c, class)) is_member = 1;
            continue;
        }
        int first = take_character(&next, flags), last = first;
        if (*next == '-' && next[1] && next[1] != ']') {
            next++;
            last = take_character(&next, flags);
        }
        if (fold(c, flags) >= first && fold(c, flags) <= last) is_member = 1;
    } while (*next != ']');
    *pattern = next + 1;
    return is_member != is_negated;
}

/* Whether only a literal can match the character at `at`. */
static int is_shielded(const char *name, const char *at, int flags) {
    if (*at == '/') return flags & FNM_PATHNAME;
    return *at == '.' && flags & FNM_PERIOD && (at == name || (at[-1] == '/' && flags & FNM_PATHNAME));
}

/* Takes an element of the pattern other than '*', and says whether it matches the character at `at`. */
static int take_element(const char **pattern, const char *name, const char *at, int flags) {
    int c = (unsigned char)*at;
    if (**pattern == '?' || **pattern == '[') {
        if (*(*pattern)++ == '?') return !is_shielded(name, at, flags);
        int is_member = take_set(pattern, c, flags);
        return is_member < 0 ? c == '[' : is_member && !is_shielded(name, at, flags);
    }
    if (strcmp(*pattern, "\\") == 0 && !(flags & FNM_NOESCAPE)) return 0;
    return take_character(pattern, flags) == fold(c, flags);
}

/* Only the latest '*' ever needs to take more, so the time is at most the product of the two lengths. */
int fnmatch(const char *pattern, const char *name, int flags) {
    const char *at = name, *after_star = NULL, *star_end = NULL;
    for (;;) {
        if (*pattern == '*') {
            if (*at == '.' && is_shielded(name, at, flags)) return FNM_NOMATCH;
            after_star = ++pattern;
            star_end = at;
        } else if (!*pattern && (!*at || (*at == '/' && flags & FNM_LEADING_DIR))) {
            return 0;
        } else if (*pattern && *at && take_element(&pattern, name, at, flags)) {
            at++;
        } else if (after_star && *star_end && !is_shielded(name, star_end, flags)) {
            pattern = after_star;
            at = ++star_end;
        } else {
            return FNM_NOMATCH;
        }
    }
}
