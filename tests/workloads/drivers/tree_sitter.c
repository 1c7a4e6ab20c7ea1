/* Parses generated JSON, breaks it with an edit, parses it again incrementally, and queries both trees. */
#include "common.h"
#include "tree_sitter/api.h"

const TSLanguage *tree_sitter_json(void);

static char *write_value(char *out, int depth, uint32_t *seed)
{
    uint32_t choice = next_random(seed);
    if (depth == 0)
        return out + sprintf(out, choice & 1 ? "%" PRIu32 : "\"%" PRIx32 "\"", choice >> 16);
    *out++ = choice & 2 ? '{' : '[';
    for (int i = 0; i < 3; i++) {
        out += sprintf(out, choice & 2 ? "%s\"k%d\": " : "%s", i ? ", " : "", i);
        out = write_value(out, depth - 1, seed);
    }
    *out++ = choice & 2 ? '}' : ']';
    return out;
}

static void report(const TSTree *tree, const TSQuery *query)
{
    TSNode root = ts_tree_root_node(tree);
    char *printed = ts_node_string(root);
    TSQueryCursor *cursor = ts_query_cursor_new();
    TSQueryMatch match;
    int matches = 0;
    for (ts_query_cursor_exec(cursor, query, root); ts_query_cursor_next_match(cursor, &match);)
        matches++;
    printf("tree-sitter %d %d %08" PRIx32 "\n", ts_node_has_error(root), matches,
           hash_bytes(HASH_INIT, printed, strlen(printed)));
    ts_query_cursor_delete(cursor);
    free(printed);
}

int main(int argc, char **argv)
{
    int values = 4 * scale_argument(argc, argv);
    char *text = allocate(4000 * (size_t)values), *end = text;
    uint32_t seed = 11, error_offset;
    for (int i = 0; i < values; i++)
        end = write_value(end, 4, &seed);
    uint32_t size = (uint32_t)(end - text), at = (uint32_t)(strchr(text + size / 2, ',') - text);

    static const char pattern[] = "(pair key: (string) @key value: [(number) (array)] @value)";
    TSQueryError error;
    TSQuery *query = ts_query_new(tree_sitter_json(), pattern, sizeof pattern - 1, &error_offset, &error);
    TSParser *parser = ts_parser_new();
    CHECK(query != NULL && ts_parser_set_language(parser, tree_sitter_json()));
    TSTree *tree = ts_parser_parse_string(parser, NULL, text, size);
    report(tree, query);

    text[at] = '?';
    ts_tree_edit(tree, &(TSInputEdit){at, at + 1, at + 1, {0, at}, {0, at + 1}, {0, at + 1}});
    TSTree *edited = ts_parser_parse_string(parser, tree, text, size);
    report(edited, query);
    ts_tree_delete(edited);
    ts_tree_delete(tree);
    ts_parser_delete(parser);
    ts_query_delete(query);
    return 0;
}
