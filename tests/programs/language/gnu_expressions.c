// flags: -w
#include "show.h"

#define MAX(a, b) ({ __auto_type x_ = (a); __typeof__(b) y_ = (b); x_ > y_ ? x_ : y_; })
#define FIND(n) ({ __label__ found; int i_ = 0; for (;; i_++) if (i_ * i_ >= (n)) goto found; found: i_; })
#define IS_CONSTANT(x) (sizeof(int) == sizeof(*(8 ? (void *)((long)(x) * 0l) : (int *)8)))
struct empty {};
struct pair { int a, b; };
union number { int i; double d; };
typedef union { int *i; long *l; } Either __attribute__((transparent_union));

static int calls;
static int next(void) { return ++calls; }
static int early(int n) { return 1 + ({ if (n < 0) return -1; n; }); }
static int through(Either either) { return *either.i; }
static struct empty nothing(struct empty e, int *out, int n) { *out = n; return e; }
static const char *classify(unsigned c) {
    switch (c) {
    case '0' ... '9': return "digit";
    case 0x7ffffff0 ... 0x8000000f: return "middle";
    case -1: return "last";
    default: return "other";
    }
}
static int run(const char *code) {
    static void *const table[] = {&&add, &&twice, &&stop};
    static const int offsets[] = {&&add - &&add, &&twice - &&add, &&stop - &&add};
    int value = 0;
    goto *table[*code++ - '0'];
add: value++; goto *(&&add + offsets[*code++ - '0']);
twice: value *= 2; goto *table[*code++ - '0'];
stop: return value;
}

int main(void) {
    int n = 3, array[4] = {1, 2, 3, 4};
    INT(MAX(next(), 0)); REAL(MAX(1, 2.5)); INT(FIND(50) + FIND(5)); INT(early(-4) + early(4));
    INT(({ (struct pair){1, 2}; }).b);
    INT(next() ?: 9); INT(calls); REAL(0 ?: 1.5); TEXT((char *)0 ?: "fallback");
    TEXT(classify('5')); TEXT(classify(0x80000000)); TEXT(classify(-1)); TEXT(classify(0x80000010)); INT(run("001102"));
    INT(sizeof(struct empty)); INT(sizeof(struct { int n; char rest[0]; })); INT(sizeof(void)); INT(sizeof main);
    INT(*(int *)((void *)array + 8)); INT((void *)&array[3] - (void *)array);
    REAL(((union number)2.5).d); INT(((union number)n).i); INT(through(&n)); INT(((struct pair)(struct pair){5, 6}).a);
    nothing((struct empty){}, &n, 7);
    INT(n); INT(IS_CONSTANT(4)); INT(IS_CONSTANT(n)); TEXT(__FUNCTION__); INT(sizeof __func__); INT('\e');
    INT(__alignof__(array[0]));
    for (int i = 0; i < 5; i++) n += ({ if (i == 1) continue; if (i == 3) break; i; });
    INT(n);
    int $dollar = __extension__ 1, 값 = 2, \u00e9 = 3;
    INT($dollar + 값 + é);
    n ? (void)calls++ : 0;
    int digraphs<:2:> = <%1, 2%>;
    INT(digraphs<:1:> + 1[array]);
    __asm__ volatile("" : "+r"(n), "=m"(array) : "r"(calls), "i"(4) : "memory");
    __asm__("" : "=r"(calls) : "0"(n + 1));
    INT(calls);
}
