/* Constructors get the arguments of main, and the objects of a named section lie between its two bounds. */
#include <stdio.h>
#include <stdlib.h>

struct command {
    const char *name;
    int (*run)(int);
};
#define COMMAND __attribute__((section("commands"), aligned(8)))
#define COUNTER __attribute__((used, section("counters")))

const struct command magnitude COMMAND = {"abs", abs};
static int first COUNTER = 2;
int between[500] = {1000};
static int twice(int n) { return 2 * n; }
static const struct command doubling __attribute__((used)) COMMAND = {"twice", twice};
static int second COUNTER, many[400] COUNTER = {40};

extern const struct command __start_commands[], __stop_commands[];
extern int __start_counters[], __stop_counters[], __start_absent[] __attribute__((weak));

static int early_count;
static char **early_arguments, **early_environment;

__attribute__((constructor)) static void count_only(int count) { early_count = count; }

__attribute__((constructor)) static void lists(int count, char **arguments, char **environment) {
    early_arguments = arguments;
    early_environment = environment;
}

int main(int count, char **arguments, char **environment) {
    printf("%d %d %d\n", early_count == count, early_arguments == arguments, early_environment == environment);
    int sum = 0;
    for (const struct command *command = __start_commands; command != __stop_commands; command++) sum += command->run(-7);
    printf("%d commands give %d\n", (int)(__stop_commands - __start_commands), sum);
    second = 100;
    sum = 0;
    for (int *counter = __start_counters; counter < __stop_counters; counter++) sum += (*counter)++;
    printf("%d %d %d\n", sum, first, __start_absent == NULL);
}
