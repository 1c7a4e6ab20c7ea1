/* Streams and descriptors, on files in the working folder. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHOW(expression) printf("%s = %ld\n", #expression, (long)(expression))

static void exercise(FILE *file) {
    char text[32], *line = NULL;
    size_t capacity;
    int number;
    for (int i = 0; i < 2000; i++) fprintf(file, "line %d\n", i);
    SHOW(ftell(file));
    rewind(file);
    SHOW(strcmp(fgets(text, sizeof text, file), "line 0\n"));
    SHOW(fscanf(file, "%s %d", text, &number) + 10 * number);
    SHOW(ungetc('!', file));
    SHOW(ftell(file));
    SHOW(getline(&line, &capacity, file) + 100 * line[0]);
    SHOW(fseek(file, 0, SEEK_CUR));
    SHOW(fputs("LINE", file) >= 0);
    SHOW(fseek(file, -4, SEEK_CUR));
    SHOW(fread(text, 3, 2, file) + 100 * text[3]);
    SHOW(fseek(file, -5, SEEK_END));
    SHOW(fread(text, 2, 16, file));
    SHOW(feof(file) && !ferror(file) && getc(file) == EOF);
    SHOW(fclose(file));
    free(line);
}

int main(void) {
    struct stat status;
    char text[16];
    exercise(tmpfile());
    exercise(fopen("data", "w+"));
    SHOW(fopen("data", "wx") ? 0 : errno);
    SHOW(fopen("missing", "r") ? 0 : errno);
    FILE *file = fopen("data", "a");
    SHOW(getc(file) == EOF && ferror(file));
    SHOW(fputs("end", file) >= 0 && freopen("data", "r", file) == file);
    SHOW(putc('x', file));
    SHOW(fclose(file));
    SHOW(stat("data", &status) + status.st_size * S_ISREG(status.st_mode));
    SHOW(mkdir("folder", 0777) + rename("data", "folder/moved"));
    SHOW(rmdir("folder") ? errno : 0);
    int descriptor = open("folder/moved", O_RDWR);
    SHOW(lseek(descriptor, -3, SEEK_END));
    SHOW(write(descriptor, "E", 1));
    SHOW(read(descriptor, text, sizeof text));
    SHOW(ftruncate(descriptor, 5) || fstat(descriptor, &status) ? -1 : status.st_size);
    SHOW(close(descriptor));
    SHOW(close(descriptor) ? errno : 0);
    SHOW(unlink("folder/moved") || remove("folder") || !access("folder", F_OK));
}
