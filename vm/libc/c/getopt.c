/* Command-line options. As in glibc, options may follow operands unless the option string starts with '+'. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

char *optarg;
int optind = 1;
int opterr = 1;
int optopt = '?';

/* The rest of a group such as -abc. */
static char *group;
/* The operands that were passed over, which are moved behind the options. */
static int operands_start = 1, operands_end = 1;

struct command {
    int count;
    char **words;
    const char *letters;
};

static int complain(struct command command, int missing, const char *format, const char *name, size_t length) {
    int quiet = *command.letters == ':';
    if (opterr && !quiet) fprintf(stderr, format, command.words[0], (int)length, name);
    return quiet && missing ? ':' : '?';
}

/* Moves the words read since the operands in front of them. */
static void gather_operands(char **words) {
    for (; operands_end < optind; operands_start++, operands_end++) {
        char *option = words[operands_end];
        memmove(words + operands_start + 1, words + operands_start, (size_t)(operands_end - operands_start) * sizeof *words);
        words[operands_start] = option;
    }
}

static int is_option(const char *word) { return word[0] == '-' && word[1]; }

static int short_option(struct command command) {
    char *name = group++;
    const char *known = *name == ':' ? NULL : strchr(command.letters, *name);
    if (known && known[1] == ':' && *group) optarg = group;
    if (optarg || !*group) group = NULL, optind++;
    if (!known) return optopt = *name, complain(command, 0, "%s: invalid option -- '%.*s'\n", name, 1);
    if (known[1] != ':' || known[2] == ':' || optarg) return *name;
    if (optind < command.count) return optarg = command.words[optind++], *name;
    return optopt = *name, complain(command, 1, "%s: option requires an argument -- '%.*s'\n", name, 1);
}

static int is_alias(const struct option *a, const struct option *b) {
    return a->has_arg == b->has_arg && a->flag == b->flag && a->val == b->val;
}

static int long_option(struct command command, const struct option *options, int *index) {
    char *name = command.words[optind++] + 2;
    size_t length = strcspn(name, "=");
    const struct option *found = NULL;
    int matches = 0;
    for (const struct option *option = options; option->name; option++) {
        if (strncmp(option->name, name, length) != 0) continue;
        if (found && option->name[length] && is_alias(found, option)) continue;
        found = option;
        matches = option->name[length] ? matches + 1 : 1;
        if (!option->name[length]) break;
    }
    if (matches != 1) {
        const char *format = found ? "%s: option '--%.*s' is ambiguous\n" : "%s: unrecognized option '--%.*s'\n";
        return optopt = 0, complain(command, 0, format, name, strlen(name));
    }
    if (name[length]) optarg = name + length + 1;
    else if (found->has_arg == required_argument && optind < command.count) optarg = command.words[optind++];
    if (found->has_arg == (optarg ? no_argument : required_argument)) {
        const char *format =
            optarg ? "%s: option '--%.*s' doesn't allow an argument\n" : "%s: option '--%.*s' requires an argument\n";
        return optopt = found->val, complain(command, !optarg, format, found->name, strlen(found->name));
    }
    if (index) *index = (int)(found - options);
    return found->flag ? (*found->flag = found->val, 0) : found->val;
}

static int next_option(int count, char **words, const char *letters, const struct option *options, int *index) {
    char order = *letters == '+' || *letters == '-' ? *letters++ : 0;
    struct command command = {count, words, letters};
    optarg = NULL;
    if (optind == 0) optind = 1, group = NULL;
    if (group) return short_option(command);
    if (operands_end > optind || operands_start == operands_end) operands_start = operands_end = optind;
    gather_operands(words);
    while (!order && optind < count && !is_option(words[optind])) operands_end = ++optind;
    if (optind < count && order == '-' && !is_option(words[optind])) return optarg = words[optind++], 1;
    int dashes = optind < count && strcmp(words[optind], "--") == 0;
    if (dashes || optind >= count || !is_option(words[optind])) {
        optind += dashes;
        gather_operands(words);
        optind = operands_end = operands_start;
        return -1;
    }
    if (options && words[optind][1] == '-') return long_option(command, options, index);
    group = words[optind] + 1;
    return short_option(command);
}

int getopt(int count, char *const words[], const char *letters) {
    return next_option(count, (char **)words, letters, NULL, NULL);
}

int getopt_long(int count, char *const words[], const char *letters, const struct option *options, int *index) {
    return next_option(count, (char **)words, letters, options, index);
}
