/* fmemopen and open_memstream. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(expression) printf("%s = %ld\n", #expression, (long)(expression))

static void dump(const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) putchar(bytes[i] ? bytes[i] : '0');
    putchar('\n');
}

int main(void) {
    char fixed[12], word[8];
    int number;
    FILE *file = fmemopen("12 ab\0cd", 8, "r");
    SHOW(fscanf(file, "%d %2s", &number, word) + number);
    SHOW(fread(word, 1, 8, file));
    SHOW(feof(file));
    SHOW(fseek(file, -2, SEEK_END) + getc(file));
    SHOW(fseek(file, 9, SEEK_SET));
    SHOW(fputc('x', file));
    SHOW(fclose(file));

    static const char *const modes[] = {"w", "w+", "r+", "a", "a+"};
    for (int i = 0; i < 5; i++) {
        memcpy(fixed, "abc\0........", sizeof fixed);
        file = fmemopen(fixed, 10, modes[i]);
        fputs("XY", file);
        fflush(NULL);
        dump(fixed, sizeof fixed);
        fputs("Z", file);
        SHOW(ftell(file));
        rewind(file);
        SHOW(getc(file));
        fclose(file);
        dump(fixed, sizeof fixed);
    }

    file = fmemopen(fixed, 4, "w");
    fputs("too long", file);
    SHOW(fflush(file));
    fclose(file);
    dump(fixed, 5);

    file = fmemopen(NULL, 16, "w+");
    fputs("private", file);
    rewind(file);
    puts(fgets(fixed, sizeof fixed, file));
    fclose(file);

    char *grown;
    size_t size;
    file = open_memstream(&grown, &size);
    fflush(file);
    dump(grown, size + 1);
    fputs("hello world", file);
    fseek(file, 1, SEEK_SET);
    fputs("EL", file);
    fflush(file);
    SHOW(size);
    puts(grown);
    fseek(file, 11, SEEK_SET);
    for (int i = 0; i < 500; i++) fprintf(file, "%20d", i), fflush(file);
    SHOW(fclose(file));
    SHOW(size + strlen(grown));
    puts(grown + size - 4);
    free(grown);
}
