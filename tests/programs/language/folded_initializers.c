// flags: -w
/* What gcc accepts in a static initializer, beyond the standard's constant expressions. */
#include <string.h>
#include "show.h"

#define STATIC(...) { static long value = __VA_ARGS__; printf("%s = %ld\n", #__VA_ARGS__, value); }
#define POINTER(...) { static const char *text = __VA_ARGS__; printf("%s = %s\n", #__VA_ARGS__, text ?: "null"); }
#define TEN(x) x x x x x x x x x x
#define MANY(x) TEN(TEN(x x x))

int a = 7, b[3], *p;
unsigned u;
unsigned char byte;
struct { int x; } s;
static const int minus_two = -2;
static const char word[8] = "banana";

int truths = MANY("a" ||) 0, sum = MANY(minus_two +) 0;
long far = (long)&a MANY(+ 1);
enum { ALL = MANY("a" &&) 1 };

char chosen[] = _Generic(1.0, int: "int", double: "double");
char braced[] = {__builtin_choose_expr(0, 1, (_Generic(0, default: "nested")))};
struct { char name[4]; int size; } rows[] = {__builtin_choose_expr(1, "one", 2), _Generic(0, int: 3), "two", 4};
__WCHAR_TYPE__ wide[] = _Generic(0, int: L"ab");

int main(void) {
    STATIC(0 * a) STATIC(a * 0 + 3) STATIC(a & 0) STATIC(a | -1) STATIC(a % 1) STATIC(0 / a) STATIC(0 << a)
    STATIC(-1 >> a) STATIC(a - a) STATIC(a ^ a) STATIC(a / a) STATIC(a & ~a) STATIC(a | ~a) STATIC(a + 5 - a)
    STATIC(a == a) STATIC(a < a) STATIC(a + 1 != a) STATIC(b[1] - b[1]) STATIC(s.x * 0) STATIC(*p & 0)
    STATIC(a && 0) STATIC(a || 1) STATIC(a ? 4 : 4) STATIC(u >= 0) STATIC(0 > u) STATIC(byte < 256)
    STATIC(byte == -1) STATIC(p == p) STATIC(p - p) STATIC((long)&a * 0) STATIC(minus_two ?: 1)
    STATIC(__builtin_abs(minus_two)) STATIC(__builtin_popcount(minus_two)) STATIC(__builtin_ffs(minus_two))
    STATIC(strlen(word)) STATIC(strlen("text" + 1)) STATIC(strcmp(word, "banana")) STATIC(strncmp("ab", "ac", 1))
    STATIC(memcmp("a\0b", "a\0c", 3) < 0) STATIC(strspn(word, "ab")) STATIC(strcspn(word, "n"))
    POINTER(strchr(word, 'n')) POINTER(strrchr("a/b/c", '/')) POINTER(strchr("a", 'b')) POINTER(strchr("a", 0))
    POINTER(strstr(word, "ana")) POINTER(strpbrk("key=value", ":=")) POINTER(memchr("abc", 'c', 3))
    POINTER(word + 0 * a)
    INT(truths); INT(sum); INT(far - (long)&a); INT(ALL);
    char local[] = __builtin_choose_expr(1, "yes", "no");
    BYTES(chosen); BYTES(braced); BYTES(rows); BYTES(wide); BYTES(local);
}
