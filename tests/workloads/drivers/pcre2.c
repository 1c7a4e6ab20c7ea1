/* PCRE2: finds every match of several patterns in a text.  usage: pcre2 [scale] */
#include "common.h"
#include <pcre2.h>

enum { SIZE = 50000 };

static const char *const patterns[] = {
    "\\b(\\w)\\w*\\1\\b", "(?i)[aeiou]{2,}[^aeiou\\s]+", "(?m)^\\w+ (\\w+)", "t(?:e|a|o)+?s|n.{3}r",
    "(?<=e )\\w+(?= t)",
};

int main(int argc, char **argv)
{
    unsigned char *text = allocate(SIZE);
    uint32_t hash = 0;
    for (int round = 1; round <= 2 * scale_argument(argc, argv); round++) {
        fill_text((char *)text, SIZE, round);
        for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
            int error;
            size_t at;
            pcre2_code *code =
                pcre2_compile((PCRE2_SPTR)patterns[i], PCRE2_ZERO_TERMINATED, 0, &error, &at, NULL);
            CHECK(code != NULL);
            pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
            for (at = 0; pcre2_match(code, text, SIZE, at, 0, match, NULL) > 0; hash = hash * 31 + at)
                at = pcre2_get_ovector_pointer(match)[1];
            pcre2_match_data_free(match);
            pcre2_code_free(code);
        }
    }
    printf("pcre2 %08" PRIx32 "\n", hash);
}
