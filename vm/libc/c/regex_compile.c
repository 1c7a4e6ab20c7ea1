/* Turns a regular expression into steps. Jumps are relative, so a part is repeated by copying it. */
#include <bits/regex_program.h>
#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

int __svm_is_unicode(void);

enum { MAX_STEPS = 1 << 20, MAX_DEPTH = 1000, UNBOUNDED = -1 };

struct parser {
    struct __svm_regex *program;
    const char *next, *end;
    int capacity, error, is_extended, depth, groups;
    /* A bit for each of the first groups that may be referred to here. */
    unsigned closed;
};

/* Keeps the first error, and skips the rest of the pattern so that every loop ends. */
static void refuse(struct parser *parser, int error) {
    if (!parser->error) parser->error = error;
    parser->next = parser->end;
}

static int reserve(struct parser *parser, long more) {
    long needed = parser->program->count + more;
    if (needed > MAX_STEPS) refuse(parser, REG_ESIZE);
    if (parser->error || needed <= parser->capacity) return !parser->error;
    struct step *moved = realloc(parser->program->steps, 2 * (size_t)needed * sizeof *moved);
    if (!moved) return refuse(parser, REG_ESPACE), 0;
    parser->program->steps = moved;
    parser->capacity = 2 * (int)needed;
    return 1;
}

static void insert(struct parser *parser, int at, struct step step) {
    if (!reserve(parser, 1)) return;
    struct step *steps = parser->program->steps;
    memmove(steps + at + 1, steps + at, (size_t)(parser->program->count++ - at) * sizeof *steps);
    steps[at] = step;
}

static int here(struct parser *parser) { return parser->program->count; }
static void add(struct parser *parser, enum operation operation, int value) { insert(parser, here(parser), (struct step){operation, value}); }

static int take(struct parser *parser, const char *text) {
    size_t length = strlen(text);
    if (strncmp(parser->next, text, length) != 0) return 0;
    parser->next += length;
    return 1;
}

/* The two syntaxes differ in which operators need a backslash. */
static int operator_length(struct parser *parser, char operator) {
    if (parser->is_extended) return *parser->next == operator;
    return parser->next[0] == '\\' && parser->next[1] == operator ? 2 : 0;
}

static int take_operator(struct parser *parser, char operator) {
    int length = operator_length(parser, operator);
    parser->next += length;
    return length;
}

static int take_character(struct parser *parser) {
    int c;
    parser->next += read_character(parser->program, parser->next, parser->end, &c);
    return c;
}

/* One element of a bracket expression: a character, perhaps in the form [.c.] or [=c=], or a class. */
static struct step take_element(struct parser *parser) {
    char kind = parser->next[0] == '[' ? parser->next[1] : 0;
    if (!kind || !strchr(":.=", kind)) {
        int c = take_character(parser);
        return (struct step){RANGE, c, c};
    }
    parser->next += 2;
    const char *close = strstr(parser->next, (char[]){kind, ']', 0});
    if (!close) return refuse(parser, REG_EBRACK), (struct step){RANGE};
    if (kind == ':') {
        char name[8];
        snprintf(name, sizeof name, "%.*s", (int)(close - parser->next), parser->next);
        parser->next = close + 2;
        if (!wctype(name)) refuse(parser, REG_ECTYPE);
        return (struct step){CLASS, (int)wctype(name)};
    }
    int c = take_character(parser);
    if (parser->next == close) parser->next += 2;
    else refuse(parser, REG_ECOLLATE);
    return (struct step){RANGE, c, c};
}

static int is_at_range(struct parser *parser) { return parser->next[0] == '-' && parser->next[1] && parser->next[1] != ']'; }

static void parse_set(struct parser *parser) {
    int start = here(parser), is_negated = take(parser, "^");
    do {
        if (!*parser->next) return refuse(parser, here(parser) == start ? REG_BADPAT : REG_EBRACK);
        struct step element = take_element(parser);
        if (is_at_range(parser)) {
            parser->next++;
            struct step last = take_element(parser);
            if (element.operation == CLASS || last.operation == CLASS || last.value < element.value || is_at_range(parser))
                refuse(parser, REG_ERANGE);
            element.last = last.value;
        }
        insert(parser, here(parser), element);
    } while (!parser->error && !take(parser, "]"));
    if (is_negated && parser->program->flags & REG_NEWLINE) insert(parser, here(parser), (struct step){RANGE, '\n', '\n'});
    insert(parser, start, (struct step){is_negated ? NOT_IN_SET : IN_SET, here(parser) - start});
}

/* Parses what follows a backslash, and says whether it can be repeated. */
static int parse_escape(struct parser *parser) {
    static const char anchors[] = "`'<>bB";
    if (!*parser->next) return refuse(parser, REG_EESCAPE), 0;
    int c = take_character(parser);
    if (c > 0 && c < 0x80 && strchr(anchors, c)) {
        add(parser, TEXT_START + (int)(strchr(anchors, c) - anchors), 0);
        return 0;
    }
    if (c >= '1' && c <= '9') {
        if (!(parser->closed >> (c - '0') & 1)) refuse(parser, REG_ESUBREG);
        parser->program->referred |= 1u << (c - '0');
        add(parser, SAME_AS_GROUP, c - '0');
    } else if (c == 'w' || c == 'W') {
        add(parser, c == 'w' ? IN_SET : NOT_IN_SET, 2);
        add(parser, CLASS, (int)wctype("alnum"));
        insert(parser, here(parser), (struct step){RANGE, '_', '_'});
    } else if (c == 's' || c == 'S') {
        add(parser, c == 's' ? IN_SET : NOT_IN_SET, 1);
        add(parser, CLASS, (int)wctype("space"));
    } else {
        add(parser, LITERAL, c);
    }
    return 1;
}

static void parse_choices(struct parser *parser);

static void parse_group(struct parser *parser) {
    int group = ++parser->groups;
    if (++parser->depth > MAX_DEPTH) return refuse(parser, REG_ESIZE);
    add(parser, MARK, 2 * group);
    parse_choices(parser);
    if (!take_operator(parser, ')')) refuse(parser, REG_EPAREN);
    add(parser, MARK, 2 * group + 1);
    parser->depth--;
    if (group <= 9) parser->closed |= 1u << group;
}

static int is_at_branch_end(struct parser *parser) {
    return !*parser->next || operator_length(parser, '|') || (parser->depth > 0 && operator_length(parser, ')'));
}

/* Says whether it can be repeated. In the basic syntax, `^` and `$` are anchors only at the ends of a branch. */
static int parse_atom(struct parser *parser, int is_first) {
    if (operator_length(parser, '{') || (parser->is_extended && strchr("*+?", *parser->next))) {
        refuse(parser, REG_BADRPT);
    } else if (take_operator(parser, '(')) {
        parse_group(parser);
    } else if (!parser->is_extended && take_operator(parser, ')')) {
        refuse(parser, REG_EPAREN);
    } else if (take(parser, "[")) {
        parse_set(parser);
    } else if (take(parser, "\\")) {
        return parse_escape(parser);
    } else {
        int c = take_character(parser);
        int is_anchor = (c == '^' && (parser->is_extended || is_first)) || (c == '$' && (parser->is_extended || is_at_branch_end(parser)));
        if (is_anchor) add(parser, c == '^' ? LINE_START : LINE_END, 0);
        else add(parser, c == '.' ? ANY : LITERAL, c);
        return !is_anchor;
    }
    return 1;
}

/* Repeats the steps from `start` on. The copies beyond the least number may each be skipped, with all later ones. */
static void repeat(struct parser *parser, int start, int least, int most) {
    int length = here(parser) - start, copies = most != UNBOUNDED ? most : least > 0 ? least : 1;
    if (!reserve(parser, (long)copies * (length + 1) + 1) || length == 0) return;
    struct step *steps = parser->program->steps;
    int end = start + copies * length + (copies - least) + (most == UNBOUNDED), at = start + (least == 0);
    memmove(steps + at, steps + start, (size_t)length * sizeof *steps);
    const struct step *original = steps + at;
    parser->program->count = start;
    for (int copy = 0; copy < copies; copy++) {
        if (copy >= least) add(parser, NEXT_OR_JUMP, end - here(parser));
        memmove(steps + here(parser), original, (size_t)length * sizeof *steps);
        parser->program->count += length;
    }
    if (most == UNBOUNDED) add(parser, JUMP_OR_NEXT, -length);
}

static int take_count(struct parser *parser, int missing) {
    if (!isdigit((unsigned char)*parser->next)) return missing;
    long count = strtol(parser->next, (char **)&parser->next, 10);
    return count > RE_DUP_MAX ? RE_DUP_MAX + 1 : (int)count;
}

static void parse_interval(struct parser *parser, int start) {
    const char *first = parser->next;
    int least = take_count(parser, 0), most = take(parser, ",") ? take_count(parser, UNBOUNDED) : least;
    int is_empty = parser->next == first;
    if (!take_operator(parser, '}')) refuse(parser, strstr(parser->next, parser->is_extended ? "}" : "\\}") ? REG_BADBR : REG_EBRACE);
    else if (is_empty || (most != UNBOUNDED && most < least)) refuse(parser, REG_BADBR);
    else if (least > RE_DUP_MAX || most > RE_DUP_MAX) refuse(parser, REG_ESIZE);
    else repeat(parser, start, least, most);
}

static void parse_branch(struct parser *parser) {
    for (int is_first = 1; !is_at_branch_end(parser); is_first = 0) {
        int start = here(parser);
        if (!parse_atom(parser, is_first)) continue;
        for (;;) {
            if (take(parser, "*")) repeat(parser, start, 0, UNBOUNDED);
            else if (take_operator(parser, '+')) repeat(parser, start, 1, UNBOUNDED);
            else if (take_operator(parser, '?')) repeat(parser, start, 0, 1);
            else if (take_operator(parser, '{')) parse_interval(parser, start);
            else break;
        }
    }
}

static void parse_choices(struct parser *parser) {
    /* Until the end is known, each jump to it holds the place of the one before. */
    int last_jump = -1;
    unsigned closed_before = parser->closed, closed_in_any = 0;
    for (;;) {
        int start = here(parser);
        parser->closed = closed_before;
        parse_branch(parser);
        closed_in_any |= parser->closed;
        if (!take_operator(parser, '|')) break;
        insert(parser, start, (struct step){NEXT_OR_JUMP, here(parser) + 2 - start});
        add(parser, JUMP, last_jump);
        last_jump = here(parser) - 1;
    }
    parser->closed = closed_in_any;
    while (!parser->error && last_jump >= 0) {
        struct step *jump = &parser->program->steps[last_jump];
        int earlier = jump->value;
        jump->value = here(parser) - last_jump;
        last_jump = earlier;
    }
}

void regfree(regex_t *regex) {
    if (regex->__program) free(regex->__program->steps);
    free(regex->__program);
    regex->__program = NULL;
}

int regcomp(regex_t *regex, const char *pattern, int flags) {
    struct __svm_regex *program = regex->__program = calloc(1, sizeof *program);
    if (!program) return REG_ESPACE;
    program->flags = flags;
    program->is_utf8 = __svm_is_unicode();
    struct parser parser = {program, pattern, pattern + strlen(pattern), .is_extended = flags & REG_EXTENDED};
    add(&parser, MARK, 0);
    parse_choices(&parser);
    add(&parser, MARK, 1);
    add(&parser, ACCEPT, 0);
    regex->re_nsub = (size_t)parser.groups;
    if (parser.error) regfree(regex);
    return parser.error;
}

size_t regerror(int error, const regex_t *, char *text, size_t size) {
    static const char *const messages[] = {
        "Success", "No match", "Invalid regular expression", "Invalid collation character", "Invalid character class name",
        "Trailing backslash", "Invalid back reference", "Unmatched [, [^, [:, [., or [=", "Unmatched ( or \\(", "Unmatched \\{",
        "Invalid content of \\{\\}", "Invalid range end", "Memory exhausted", "Invalid preceding regular expression",
        "Premature end of regular expression", "Regular expression too big",
    };
    return (size_t)snprintf(text, size, "%s", (unsigned)error <= REG_ESIZE ? messages[error] : "Unknown error") + 1;
}
