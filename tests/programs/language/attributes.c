// flags: -w
#include <stddef.h>
#include <stdlib.h>
#include "show.h"

struct __attribute__((packed)) tight { char c; int i; short s __attribute__((aligned(2))); };
struct member { char c; long l __attribute__((packed)); };
struct roomy { char c; } __attribute__((aligned(32)));
typedef int Loose __attribute__((aligned(1)));
typedef struct { char c; Loose i; } Holder;
typedef unsigned Byte __attribute__((mode(QI))), Word __attribute__((__mode__(__word__)));
enum __attribute__((packed)) tiny { TINY = 200 };
enum large { SMALL = -1, LARGE = 1L << 40 };
#pragma pack(1)
struct one { char c; long l; };
#pragma pack()
struct natural { char c; long l; };

int original(int x) { return x + 1; }
int synonym(int) __attribute__((alias("original")));
int value = 7;
extern int same_value __attribute__((alias("value")));
extern int absent(void) __attribute__((weak));
__attribute__((weak)) int fallback(void) { return 3; }
static int reference(void) __attribute__((weakref("also_absent")));
int relabelled(int) __asm__("original");
#pragma weak third_name = original
int third_name(int);
__attribute__((section("own_section"), used)) static int placed = 9;
__attribute__((always_inline)) static inline int inlined(void) { return 1; }
__attribute__((noinline, optnone)) static int outlined(void) { return 2; }
__attribute__((noreturn)) static void leave(void) { exit(0); }
__attribute__((constructor(200))) static void second(void) { puts("second"); }
__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }
extern inline __attribute__((gnu_inline)) int replaced(void) { return 1; }
int replaced(void) { return 2; }

static void note(int *n) { printf("cleanup %d\n", *n); *n = 0; }
#define NOTED __attribute__((cleanup(note))) int
static int scopes(void) {
    NOTED outer = 1;
    for (NOTED i = 10; i < 13; i++) {
        NOTED inner = i * 10;
        if (i == 10) continue;
        if (i == 11) { NOTED deep = 5; goto out; }
    }
out:
    INT(({ NOTED temporary = 6; temporary; }));
    NOTED later = 2;
    return outer + later;
}

int main(void) {
    INT(sizeof(struct tight)); INT(offsetof(struct tight, s)); INT(sizeof(struct member)); INT(sizeof(struct roomy[2]));
    INT(sizeof(Holder)); TYPE((Byte)0); TYPE((Word)0); INT(sizeof(enum tiny)); INT(sizeof(enum large)); TYPE(SMALL);
    TYPE(LARGE);
    INT(sizeof(struct one)); INT(sizeof(struct natural));
    char local __attribute__((aligned(128)));
    struct roomy room;
    INT((size_t)&local % 128 + (size_t)&room % 32); INT(__alignof__(local));
    INT(synonym(1) + relabelled(2) + third_name(3)); INT(same_value); INT(absent ? 1 : 0); INT(reference != 0);
    INT(fallback());
    INT(placed + inlined() + outlined()); INT(replaced()); INT(scopes());
    leave();
}
