#include <stdckdint.h>
#include <stddef.h>
#include "show.h"

constexpr int width = 2 + 3;
constexpr struct { int a; double b[2]; } settings = {7, {1.5, 2.5}};
static_assert(width == 5);
static_assert(settings.a == 7, "members of a constexpr object are constants");
enum small : unsigned char { LOW, HIGH = 255 };
enum big : long long;
enum big : long long { FAR = 1LL << 40 };
enum flag : bool { OFF, ON };
[[nodiscard, maybe_unused]] static int twice([[maybe_unused]] int x, int) { return 2 * x; }
[[gnu::aligned(32)]] static char aligned;
thread_local int mine = 4;
#define LIST(first, ...) first __VA_OPT__(+ LIST2(__VA_ARGS__))
#define LIST2(x) x
#ifdef MISSING
#elifdef LIST
#define CHOSEN 1
#elifndef MISSING
#define CHOSEN 2
#endif
static const unsigned char start[] = {
#embed "show.h" limit(4) suffix(, 0)
};

int main() {
    bool b = 256;
    auto d = 1.5f;
    auto p = &mine;
    const int fixed = 1;
    typeof(fixed) same = 2;
    typeof_unqual(fixed) free = 3;
    constexpr long local = width * 2;
    int array[local] = {}, zero = {}, n = 3, variable[n] = {};
    alignas(64) char line;
    int *null = nullptr;
    free++;
    TYPE(true); TYPE(d); TYPE(p); TYPE(&same); TYPE(&free); TYPE(HIGH); TYPE(FAR); TYPE(u8'a');
    INT(b + true + false); INT(0b1010'0101 + 1'000'000); INT(sizeof array + zero + array[9] + variable[2]);
    INT(sizeof(enum small)); INT(FAR); INT((enum flag)7); INT(twice(4, 0)); INT(alignof(long));
    INT(null == nullptr); INT(!nullptr); INT(sizeof nullptr); INT((size_t)&line % 64 + (size_t)&aligned % 32);
    INT(LIST(1)); INT(LIST(1, 2)); INT(CHOSEN); TEXT((const char *)start); REAL(settings.b[1]);
    INT(ckd_add(&n, 2147483647, 1)); INT(n); INT(ckd_mul(&n, 1000L, 1000u)); INT(n);
    switch (n) {
    case width:
        [[fallthrough]];
    default:
    declaration:
        int after_label = 8;
        INT(after_label);
    end:
    }
}
