/* Runs the steps of a regular expression. All ways through it advance together, one character at a time, in order of
   preference. Of two ways that have the same future only the first is kept, so without back references the time is
   that of the text's length times the pattern's. */
#include <bits/regex_program.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

enum { NO_CHARACTER = -1000 };

/* A way is these fields, and then its marks. */
enum {
    STEP,
    /* The position at which it has got through a back reference, and can go on. */
    RESUME,
    /* In the list of the ways that were seen, the previous one at the same step. */
    EARLIER,
    MARKS
};

struct ways {
    int *fields;
    int count, capacity;
};

struct matcher {
    const struct __svm_regex *program;
    const char *text;
    int flags, end, mark_count, way_size, is_out_of_memory;
    /* The characters on both sides of the position. */
    int position, before, after;
    /* `arriving` have reached the position. They lead by way of `pending` to `waiting`, which need a character. */
    struct ways arriving, pending, waiting, seen;
    /* For each step, the last position at which a way was there plus one, and that way's place in `seen`. */
    struct visit {
        int stamp, way;
    } *visits;
    /* The marks of the best match so far, and room for one way. */
    int *best, *current;
};

static int *way_at(struct matcher *matcher, struct ways *ways, int index) { return ways->fields + (size_t)index * matcher->way_size; }

static void push(struct matcher *matcher, struct ways *ways, const int *way, int step) {
    size_t size = matcher->way_size * sizeof *way;
    if (ways->count == ways->capacity) {
        int *moved = realloc(ways->fields, (2 * (size_t)ways->capacity + 16) * size);
        if (!moved) {
            matcher->is_out_of_memory = 1;
            return;
        }
        ways->fields = moved;
        ways->capacity = 2 * ways->capacity + 16;
    }
    int *copy = memcpy(way_at(matcher, ways, ways->count++), way, size);
    copy[STEP] = step;
}

static int is_word(const struct matcher *matcher, int c) { return c == '_' || ((c < 0x80 || matcher->program->is_utf8) && c > 0 && iswalnum(c)); }

static int is_anchor_met(const struct matcher *matcher, enum operation anchor) {
    int has_lines = matcher->program->flags & REG_NEWLINE, before = matcher->before, after = matcher->after;
    switch (anchor) {
    case LINE_START: return before == NO_CHARACTER ? !(matcher->flags & REG_NOTBOL) : has_lines && before == '\n';
    case LINE_END: return after == NO_CHARACTER ? !(matcher->flags & REG_NOTEOL) : has_lines && after == '\n';
    case TEXT_START: return before == NO_CHARACTER;
    case TEXT_END: return after == NO_CHARACTER;
    case WORD_START: return !is_word(matcher, before) && is_word(matcher, after);
    case WORD_END: return is_word(matcher, before) && !is_word(matcher, after);
    case WORD_EDGE: return is_word(matcher, before) != is_word(matcher, after);
    default: return is_word(matcher, before) == is_word(matcher, after);
    }
}

/* Whether it is the literal, or is among the parts of the set. */
static int is_listed(const struct step *step, int c) {
    if (step->operation == LITERAL) return c == step->value;
    for (const struct step *part = step + 1; part <= step + step->value; part++)
        if (part->operation == RANGE ? c >= part->value && c <= part->last : c >= 0 && iswctype(c, part->value)) return 1;
    return 0;
}

static int takes(const struct __svm_regex *program, const struct step *step, int c) {
    if (step->operation == ANY) return c > 0 && !(c == '\n' && program->flags & REG_NEWLINE);
    int is_found = is_listed(step, c);
    if (!is_found && c > 0 && program->flags & REG_ICASE) is_found = is_listed(step, towlower(c)) || is_listed(step, towupper(c));
    return step->operation == NOT_IN_SET ? c >= 0 && !is_found : is_found;
}

/* Reads the character at a position and gives its length, which is 0 at the end. `end` is -1 if a NUL marks that. */
static int character_at(const struct matcher *matcher, int position, int *c) {
    enum { LONGEST_CHARACTER = 4 };
    const char *text = matcher->text + position;
    *c = NO_CHARACTER;
    if (matcher->end < 0 ? !*text : position >= matcher->end) return 0;
    if ((unsigned char)*text < 0x80) return *c = *text, 1;
    return read_character(matcher->program, text, matcher->end < 0 ? text + strnlen(text, LONGEST_CHARACTER) : matcher->text + matcher->end, c);
}

/* The position after the text of a group, if that comes again here, or else -1. */
static int after_repetition(const struct matcher *matcher, const int *marks) {
    int position = matcher->position;
    if (marks[0] < 0 || marks[1] < marks[0]) return -1;
    for (int source = marks[0], wanted, found; source < marks[1];) {
        source += character_at(matcher, source, &wanted);
        position += character_at(matcher, position, &found);
        if (found != wanted && !(matcher->program->flags & REG_ICASE && found > 0 && towlower(found) == towlower(wanted))) return -1;
    }
    return position;
}

static int have_same_future(const struct matcher *matcher, const int *a, const int *b) {
    for (int mark = 2; mark < matcher->mark_count && mark < 20; mark++)
        if (matcher->program->referred >> mark / 2 & 1 && a[MARKS + mark] != b[MARKS + mark]) return 0;
    return 1;
}

/* Says whether no way like this one has been at its step and this position, and notes that one now has. */
static int is_new(struct matcher *matcher, int *way) {
    struct visit *visit = &matcher->visits[way[STEP]];
    int is_first = visit->stamp != matcher->position + 1;
    visit->stamp = matcher->position + 1;
    if (!matcher->program->referred) return is_first;
    way[EARLIER] = is_first ? -1 : visit->way;
    for (int other = way[EARLIER]; other >= 0; other = way_at(matcher, &matcher->seen, other)[EARLIER])
        if (have_same_future(matcher, way, way_at(matcher, &matcher->seen, other))) return 0;
    visit->way = matcher->seen.count;
    push(matcher, &matcher->seen, way, way[STEP]);
    return !matcher->is_out_of_memory;
}

/* Takes a way through the steps that need no character. Its second choices are left in `pending`. */
static void follow(struct matcher *matcher, int *way) {
    int *marks = way + MARKS, *best = matcher->best;
    while (way[RESUME] <= matcher->position) {
        if (!is_new(matcher, way)) return;
        const struct step *step = &matcher->program->steps[way[STEP]];
        int next = way[STEP] + 1, target = way[STEP] + step->value;
        if (step->operation <= NOT_IN_SET) break;
        switch (step->operation) {
        case MARK:
            if (step->value < matcher->mark_count) marks[step->value] = matcher->position;
            break;
        case JUMP: next = target; break;
        case NEXT_OR_JUMP: push(matcher, &matcher->pending, way, target); break;
        case JUMP_OR_NEXT:
            push(matcher, &matcher->pending, way, next);
            next = target;
            break;
        case SAME_AS_GROUP:
            way[RESUME] = after_repetition(matcher, marks + 2 * step->value);
            if (way[RESUME] < 0) return;
            break;
        case ACCEPT:
            if (best[0] < 0 || marks[0] < best[0] || (marks[0] == best[0] && marks[1] > best[1]))
                memcpy(best, marks, matcher->mark_count * sizeof *best);
            return;
        default:
            if (!is_anchor_met(matcher, step->operation)) return;
        }
        way[STEP] = next;
    }
    push(matcher, &matcher->waiting, way, way[STEP]);
}

static void follow_all(struct matcher *matcher) {
    size_t size = matcher->way_size * sizeof(int);
    matcher->waiting.count = matcher->seen.count = 0;
    for (int i = 0; i < matcher->arriving.count && !matcher->is_out_of_memory; i++) {
        follow(matcher, way_at(matcher, &matcher->arriving, i));
        while (matcher->pending.count > 0)
            follow(matcher, memcpy(matcher->current, way_at(matcher, &matcher->pending, --matcher->pending.count), size));
    }
}

static void take_character(struct matcher *matcher) {
    matcher->arriving.count = 0;
    for (int i = 0; i < matcher->waiting.count; i++) {
        const int *way = way_at(matcher, &matcher->waiting, i);
        const struct step *step = &matcher->program->steps[way[STEP]];
        if (matcher->best[0] >= 0 && way[MARKS] > matcher->best[0]) break;
        int parts = step->operation == IN_SET || step->operation == NOT_IN_SET ? step->value : 0;
        if (way[RESUME] > matcher->position) push(matcher, &matcher->arriving, way, way[STEP]);
        else if (takes(matcher->program, step, matcher->after)) push(matcher, &matcher->arriving, way, way[STEP] + 1 + parts);
    }
}

static void search(struct matcher *matcher, int needs_longest) {
    const struct step *first = &matcher->program->steps[1];
    while (!matcher->is_out_of_memory) {
        int length = character_at(matcher, matcher->position, &matcher->after);
        int may_start = matcher->best[0] < 0 && (first->operation > NOT_IN_SET || takes(matcher->program, first, matcher->after));
        if (may_start) push(matcher, &matcher->arriving, memset(matcher->current, -1, matcher->way_size * sizeof(int)), 0);
        follow_all(matcher);
        if (length == 0) return;
        take_character(matcher);
        if (matcher->best[0] >= 0 && (!needs_longest || matcher->arriving.count == 0)) return;
        matcher->before = matcher->after;
        matcher->position += length;
    }
}

int regexec(const regex_t *regex, const char *text, size_t count, regmatch_t *matches, int flags) {
    const struct __svm_regex *program = regex->__program;
    struct matcher matcher = {program, text, flags, .end = -1, .before = NO_CHARACTER};
    if (flags & REG_STARTEND) {
        matcher.position = matches[0].rm_so;
        matcher.end = matches[0].rm_eo;
        if (matcher.position > 0) matcher.before = (unsigned char)text[matcher.position - 1];
    }
    if (program->flags & REG_NOSUB) count = 0;
    size_t groups = count > 1 || program->referred ? regex->re_nsub + 1 : 1;
    matcher.mark_count = 2 * (int)groups;
    matcher.way_size = MARKS + matcher.mark_count;
    matcher.visits = calloc((size_t)program->count, sizeof *matcher.visits);
    matcher.best = malloc(2 * matcher.way_size * sizeof(int));
    int result = REG_ESPACE;
    if (matcher.visits && matcher.best) {
        matcher.current = matcher.best + matcher.way_size;
        matcher.best[0] = -1;
        search(&matcher, count > 0);
        if (!matcher.is_out_of_memory) result = matcher.best[0] < 0 ? REG_NOMATCH : 0;
    }
    for (size_t group = 0; result == 0 && group < count; group++)
        matches[group] = group < groups ? (regmatch_t){matcher.best[2 * group], matcher.best[2 * group + 1]} : (regmatch_t){-1, -1};
    void *blocks[] = {matcher.visits, matcher.best, matcher.arriving.fields, matcher.pending.fields, matcher.waiting.fields, matcher.seen.fields};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
    return result;
}
