/* A prefix of several long options is not ambiguous if they all mean the same. */
#include <getopt.h>
#include <stdio.h>

int main(void) {
    static const struct option options[] = {
        {"color", no_argument, NULL, 'c'}, {"colour", no_argument, NULL, 'c'}, {"count", no_argument, NULL, 'n'}, {0},
    };
    char *words[] = {"program", "--col", "--co", "--colour", "--cou", NULL};
    opterr = 0;
    for (int c, index = -1; (c = getopt_long(5, words, "", options, &index)) != -1; index = -1)
        printf("%c %d\n", c, index);
}
