/* GNU C lets a struct or union inside a function have members of variable size. */
#include <stddef.h>
#include <string.h>
#include "show.h"

static void shapes(int n) {
    struct message { int kind; char text[n]; short check; double weights[2][n]; char last; } first, second;
    union either { char text[n]; long number; short pairs[n]; };
    struct outer { char tag; struct message inner; struct { char name[n]; int deep; }; struct message more[2]; };
    struct __attribute__((packed)) tight { char text[n]; int value; };
    struct flags { unsigned before : 3; char text[n]; unsigned a : 5, b : 12; char after; int rest[]; };
    n = 100;
    INT(sizeof first); INT(_Alignof(struct message)); INT(offsetof(struct message, check));
    INT(offsetof(struct message, weights[1][2])); INT(offsetof(struct message, last));
    INT(sizeof(union either)); INT(sizeof(struct outer)); INT(offsetof(struct outer, deep));
    INT(offsetof(struct outer, more[1].check)); INT(sizeof(struct tight));
    INT(offsetof(struct flags, after)); INT(offsetof(struct flags, rest));

    memset(&first, 0, sizeof first);
    first.kind = 1, first.check = 7, first.last = 'z', first.weights[1][2] = 2.5;
    memset(first.text, 'a', sizeof first.text);
    struct outer whole;
    whole.more[1] = second = first;
    whole.deep = 9;
    struct message *pointer = whole.more;
    pointer++;
    pointer->check += 2;
    INT(pointer->check); INT(second.check); INT(pointer->last); REAL(pointer->weights[1][2]);
    INT(whole.deep); INT(pointer - whole.more); INT((whole.inner = second).kind);

    struct flags flags;
    memset(&flags, 0, sizeof flags);
    flags.before = 5, flags.a = 17, flags.b = 3000, flags.after = 1;
    BYTES(flags); INT(flags.b);
}

int main(void) {
    shapes(3);
    shapes(13);
}
