#include "show.h"

static struct { int one : 1; unsigned bit : 1; int two : 2; } fixed[] = {{0.5, 1.5, 1.9}, {-1.5, 0.5, -2.5}};

int main(void) {
    struct { int one : 1; } local = {0.9};
    INT(fixed[0].one); INT(fixed[0].bit); INT(fixed[0].two);
    INT(fixed[1].one); INT(fixed[1].bit); INT(fixed[1].two);
    INT(local.one);
}
