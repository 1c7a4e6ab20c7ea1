// A static initializer may read a const local that holds an address constant.
#include <stdio.h>

static int numbers[3] = {1, 2, 3};

int main(void) {
    const char *const name = "verbose";
    int *const second = numbers + 1;
    static struct { const char *name; int *value; } option = {name, second};
    printf("%s %d\n", option.name, *option.value);
}
