/* A range of cases may cross the middle of unsigned __int128. */
#include <stdio.h>

#define MIDDLE ((unsigned __int128)1 << 127)

static int range_of(unsigned __int128 value) {
    switch (value) {
    case 1 ... MIDDLE + 1: return 1;
    case MIDDLE + 3 ... (unsigned __int128)-1: return 2;
    default: return 0;
    }
}

int main(void) {
    printf("%d %d %d %d %d\n", range_of(0), range_of(1), range_of(MIDDLE), range_of(MIDDLE + 2), range_of(-1));
}
