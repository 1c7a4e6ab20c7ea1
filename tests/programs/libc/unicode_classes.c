// targets: vm x86_64
/* The classes and cases of wide characters in each locale. The RISC-V tools come without the locale C.UTF-8. */
#include "digest.h"
#include <locale.h>
#include <stdlib.h>
#include <wctype.h>

/* Unicode has not changed these ranges since its version 14. */
static const wint_t ranges[][2] = {
    {0, 0x19a}, {0x1c4, 0x24f}, {0x300, 0x344}, {0x370, 0x52f}, {0x620, 0x6ff}, {0x900, 0x97f}, {0x1680, 0x169c},
    {0x1e00, 0x2071}, {0x2100, 0x218b}, {0x24b0, 0x24ff},
    {0x3000, 0x30ff}, {0x4e00, 0x4e10}, {0xd7ff, 0xd810}, {0xe000, 0xe010}, {0xfb00, 0xfb06}, {0xff00, 0x1000f},
    {0x10400, 0x1044f}, {0x1f600, 0x1f610}, {0x10fff0, 0x110010},
};

static void survey(const char *locale) {
    const char *names[] = {"alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "xdigit"};
    wctype_t classes[12];
    printf("%s: ", setlocale(LC_ALL, locale));
    for (int i = 0; i < 12; i++) classes[i] = wctype(names[i]);
    for (size_t range = 0; range < sizeof ranges / sizeof *ranges; range++) {
        for (wint_t c = ranges[range][0]; c <= ranges[range][1]; c++) {
            unsigned members = 0;
            for (int i = 0; i < 12; i++) members |= (iswctype(c, classes[i]) != 0) << i;
            note("%x %03x %x %x", c, members, towlower(c), towupper(c));
        }
    }
    report("classes");
}

int main(void) {
    survey("C.UTF-8");
    survey("POSIX");
    setlocale(LC_CTYPE, "C.UTF-8");
    char saved[512];
    strcpy(saved, setlocale(LC_ALL, NULL));
    setlocale(LC_ALL, "C");
    setlocale(LC_ALL, saved);
    printf("%s %s %d\n", setlocale(LC_CTYPE, NULL), setlocale(LC_TIME, NULL), iswalpha(0xe9) != 0);
    setenv("LC_ALL", "C.UTF-8", 1);
    printf("%s\n", setlocale(LC_TIME, ""));
}
