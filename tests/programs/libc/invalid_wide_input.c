// targets: vm x86_64
/* What fgetwc makes of bytes that are not UTF-8. The RISC-V tools come without the locale C.UTF-8. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <wchar.h>

static void read_all(const char *bytes) {
    FILE *file = fopen("text", "w");
    fputs(bytes, file);
    fclose(file);
    file = fopen("text", "r");
    for (int i = 0; i < 3; i++) {
        errno = 0;
        wint_t c = fgetwc(file);
        printf("[%x error %d end %d invalid %d] ", c, ferror(file) != 0, feof(file) != 0, errno == EILSEQ);
    }
    puts("");
    fclose(file);
}

int main(void) {
    setlocale(LC_ALL, "C.UTF-8");
    read_all("\xc3\xa9z");
    read_all("a\xffz");
    read_all("a\xc3z");
    read_all("a\xe2\x82");
    read_all("\x80");
}
