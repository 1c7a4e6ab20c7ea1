/* cmark: turns Markdown into HTML.  usage: cmark [scale] */
#include "common.h"
#include <cmark.h>

enum { SECTIONS = 400 };

int main(int argc, char **argv)
{
    char *text = allocate(SECTIONS * 600), *end = text, words[201] = "";
    uint32_t hash = HASH_INIT;
    for (int i = 1; i <= SECTIONS; i++) {
        fill_text(words, 200, i);
        end += sprintf(end, "## Part %d\n\n%s *%.9s* and **%.7s** [link][r%d] `a < b` &copy;\n\n"
                            "- %.30s\n  1. <b>%.12s</b>\n\n> %.40s\n\n    code %d\n\n[r%d]: /to/%d\n\n",
                       i, words, words, words + 9, i, words + 20, words + 50, words + 70, i, i, i);
    }
    for (int round = 0; round < 3 * scale_argument(argc, argv); round++) {
        char *html = cmark_markdown_to_html(text, end - text, CMARK_OPT_SMART);
        hash = hash_bytes(hash, html, strlen(html));
        free(html);
    }
    printf("cmark %08" PRIx32 "\n", hash);
}
