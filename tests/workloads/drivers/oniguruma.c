/* Searches generated text with patterns that use each of the matcher's main features. */
#include "common.h"
#include "oniguruma.h"

static const char *const patterns[] = {
    "\\b(\\w)\\w*\\1\\b",
    "(?i)(?<first>T[aeiou]+)\\s+(?<second>\\w{2,4}?)(?=\\s)",
    "^(?:[a-m]+|[n-z]++)+?$",
    "(?<!e)(?>s|sh)\\w*(?<=t)",
    "(?<group>\\((?:[^()]|\\g<group>)*\\))",
    "\\p{Hangul}+|(?i:straße)",
};

static uint32_t search(const char *pattern, const UChar *text, const UChar *end, uint32_t hash, int *count)
{
    regex_t *regex;
    OnigErrorInfo info;
    const UChar *start = (const UChar *)pattern;
    CHECK(onig_new(&regex, start, start + strlen(pattern), ONIG_OPTION_DEFAULT, ONIG_ENCODING_UTF8, ONIG_SYNTAX_DEFAULT,
                   &info) == ONIG_NORMAL);
    OnigRegion *region = onig_region_new();
    int before = *count;
    for (const UChar *at = text; onig_search(regex, text, end, at, end, region, ONIG_OPTION_NONE) >= 0; ++*count) {
        hash = hash_bytes(hash, region->beg, region->num_regs * sizeof *region->beg);
        at = text + region->end[0];
    }
    CHECK(*count > before);
    onig_region_free(region, 1);
    onig_free(regex);
    return hash;
}

int main(int argc, char **argv)
{
    static const char ending[] = "\nfound\n(a (nested) list) 한글 STRASSE";
    size_t size = 80000 * (size_t)scale_argument(argc, argv);
    char *text = allocate(size + sizeof ending);
    fill_text(text, size, 7);
    strcpy(text + size, ending);
    OnigEncoding encoding = ONIG_ENCODING_UTF8;
    CHECK(onig_initialize(&encoding, 1) == ONIG_NORMAL);
    uint32_t hash = HASH_INIT;
    int count = 0;
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        hash = search(patterns[i], (UChar *)text, (UChar *)text + strlen(text), hash, &count);
    UChar message[ONIG_MAX_ERROR_MESSAGE_LEN];
    onig_error_code_to_str(message, ONIGERR_END_PATTERN_WITH_UNMATCHED_PARENTHESIS);
    printf("oniguruma %d %08" PRIx32 " %s\n", count, hash, (char *)message);
    return onig_end();
}
