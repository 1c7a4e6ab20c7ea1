// Returns a struct of which one member is only sometimes set.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct result { int value, error; };

static struct result parse(const char *text) {
    struct result result;
    result.value = atoi(text);
    if (result.value < 0) result.error = 1;
    return result;
}

int main(void) {
    struct result result = parse("12");
    switch (result.error) { // FAULT: uninitialized
    case 1: return 1;
    }
}
