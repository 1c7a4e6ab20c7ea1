/* regcomp and regexec: chosen cases with their groups and errors, and random ones with their whole match. */
#include "digest.h"
#include <locale.h>
#include <regex.h>

static void show(const char *pattern, int syntax, const char *text, int flags) {
    regex_t regex;
    regmatch_t matches[10];
    char message[80];
    int error = regcomp(&regex, pattern, syntax);
    printf("/%s/ %d:", pattern, syntax);
    if (error == 0) {
        error = regexec(&regex, text, 10, matches, flags);
        for (size_t i = 0; error == 0 && i <= regex.re_nsub; i++) printf(" %d-%d", (int)matches[i].rm_so, (int)matches[i].rm_eo);
        regfree(&regex);
    }
    regerror(error, &regex, message, sizeof message);
    printf(" %s\n", message);
}

static void add_pattern(char *pattern, int depth) {
    static const char *const atoms[] = {"a", "a", "b", "c", ".", "[ab]", "[^a]", "\\w", "[[:upper:]]"};
    static const char *const repeats[] = {"", "", "", "*", "+", "?", "{2}", "{1,2}", "{0,1}", "{2,}"};
    for (int pieces = 1 + next() % 3; pieces > 0; pieces--) {
        if (depth > 0 && next() % 3 == 0) {
            add_pattern(strcat(pattern, "("), depth - 1);
            if (next() % 2) add_pattern(strcat(pattern, "|"), depth - 1);
            strcat(pattern, ")");
        } else {
            strcat(pattern, PICK(atoms));
        }
        strcat(pattern, PICK(repeats));
    }
}

static void try_at_random(void) {
    for (int round = 0; round < 300; round++) {
        char pattern[1024] = "", text[12] = "";
        regex_t regex;
        regmatch_t match = {-1, -1};
        if (next() % 5 == 0) strcat(pattern, "^");
        add_pattern(pattern, 2);
        if (next() % 5 == 0) strcat(pattern, "$");
        for (int i = next() % 11; i > 0; i--) text[i - 1] = "aaabbcB "[next() % 8];
        if (regcomp(&regex, pattern, REG_EXTENDED | (next() % 4 ? 0 : REG_ICASE)) != 0) continue;
        int result = regexec(&regex, text, 1, &match, 0);
        note("%s on %s: %d %d %d", pattern, text, result, (int)match.rm_so, (int)match.rm_eo);
        regfree(&regex);
    }
    report("random");
}

int main(void) {
    static const char *const extended[][2] = {
        {"a|ab|abc", "xabcd"}, {"(a|ab)(c|bcd)", "abcd"}, {"(a*)(a*)", "aaa"}, {"(a|b)*c", "abac"}, {"(a)|(b)", "b"},
        {"([0-9]+)-([a-z]{2,3})", "no 123-abcd"}, {"x(y)?z", "xz"}, {"", "abc"}, {"a||b", "b"}, {"()", "a"}, {"a)", "a)"},
        {"[]a]+", "b]a"}, {"[^]a]", "]ab"}, {"[a-]+", "b-a"}, {"[[.-.]x]+", "a-x"}, {"[[=a=]]", "ba"}, {"[\\]", "a\\"},
        {"\\<is\\>", "this is"}, {"\\bx\\B.", "x xy"}, {"\\s\\S\\W", "a b."}, {"(.)(.)\\2\\1", "xabbay"}, {"a{,2}", "aaa"},
        {"a{0}b", "ab"}, {"^(a+)\\1$", "aaaaaa"}, {"^(a+)\\1$", "aaaaa"}, {"a^b", "a^b"}, {"\\`a.*b\\'", "abab"},
        {"(a+)+b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}, {"(a", ""}, {"[a", ""}, {"[", ""}, {"a{1", ""},
        {"a{2,1}", ""}, {"a{x}", ""}, {"*a", ""}, {"a|+", ""}, {"a\\", ""}, {"(a)\\2", ""}, {"(a)|\\1", ""},
        {"[[:nope:]]", ""}, {"[b-a]", ""}, {"[[.ab.]]", ""}, {"a{99999}", ""},
    };
    static const char *const basic[][2] = {
        {"\\(ab*\\)c\\1", "abbcabb"}, {"a\\{2,3\\}", "aaaa"}, {"*a", "b*a"}, {"^*", "*"}, {"a+?(|){}", "a+?(|){}"},
        {"a\\|b\\+", "cbb"}, {"a^b$c", "a^b$c"}, {"\\(^a\\)\\(b$\\)", "ab"}, {"\\(*\\)", "*"}, {"a\\)", ""}, {"\\{1\\}", ""},
    };
    for (size_t i = 0; i < sizeof extended / sizeof *extended; i++) show(extended[i][0], REG_EXTENDED, extended[i][1], 0);
    for (size_t i = 0; i < sizeof basic / sizeof *basic; i++) show(basic[i][0], 0, basic[i][1], 0);
    for (int syntax = 0; syntax <= REG_NEWLINE; syntax += REG_NEWLINE) {
        show("^b.*$", syntax, "a\nbc\nd", 0);
        show("a[^x]*", syntax, "ab\nc", 0);
        show("^.", syntax, "a\nb", REG_NOTBOL);
        show(".$", syntax, "a\nb", REG_NOTEOL);
    }
    show("\\(a\\)\\1[b-c]", REG_ICASE, "aAC", 0);
    try_at_random();

    regex_t regex;
    regmatch_t part = {2, 6};
    regcomp(&regex, "b*$", 0);
    printf("%d", regexec(&regex, "bb\0abbbb", 1, &part, REG_STARTEND));
    printf(" %d-%d\n", (int)part.rm_so, (int)part.rm_eo);
    regfree(&regex);

    show("^.", 0, "é", 0);
    setlocale(LC_ALL, "C.UTF-8");
    show("^.", 0, "é", 0);
    show("é*[[:alpha:]][^a]", REG_ICASE, " Ééж€", 0);
}
