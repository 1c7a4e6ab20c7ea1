/* What regcomp makes for regexec. No program includes this. */
#ifndef __SVM_BITS_REGEX_PROGRAM_H
#define __SVM_BITS_REGEX_PROGRAM_H

#include <wchar.h>

/* Each step goes on to the next, unless it says otherwise. A distance counts steps from this one. */
enum operation {
    /* These take one character: `value` itself, any, or one that the `value` ranges after the step allow or forbid. */
    LITERAL, ANY, IN_SET, NOT_IN_SET,
    /* A part of a set: the characters from `value` to `last`, or the class `value`. */
    RANGE, CLASS,
    /* This takes what the group `value` has matched. */
    SAME_AS_GROUP,
    /* These take nothing. */
    LINE_START, LINE_END, TEXT_START, TEXT_END, WORD_START, WORD_END, WORD_EDGE, NO_WORD_EDGE,
    /* This keeps the position in the mark `value`. Group n has the marks 2n and 2n + 1. */
    MARK,
    /* These go the distance `value`: always, as the second choice, or as the first choice. */
    JUMP, NEXT_OR_JUMP, JUMP_OR_NEXT,
    ACCEPT
};

struct step {
    enum operation operation;
    int value, last;
};

struct __svm_regex {
    struct step *steps;
    int count, flags, is_utf8;
    /* A bit for each group that is referred to. */
    unsigned referred;
};

/* Reads one character and gives its length. A byte that starts none in UTF-8 is given negated. */
static __inline__ int read_character(const struct __svm_regex *program, const char *text, const char *end, int *c) {
    *c = (unsigned char)*text;
    if (*c < 0x80 || !program->is_utf8) return 1;
    mbstate_t state = {0};
    wchar_t wide;
    int length = (int)mbrtowc(&wide, text, (size_t)(end - text), &state);
    *c = length > 0 ? wide : -*c;
    return length > 0 ? length : 1;
}

#endif
