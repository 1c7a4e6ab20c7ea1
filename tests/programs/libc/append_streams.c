/* A stream that is opened for appending writes at the end, whatever its descriptor was opened with. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
    char name[] = "appendXXXXXX", text[32] = "";
    int descriptor = mkstemp(name);
    if (write(descriptor, "hello", 5) != 5 || close(descriptor) != 0) return 1;

    FILE *file = fdopen(open(name, O_RDWR), "a+");
    fputs("1", file);
    fclose(file);

    file = fdopen(open(name, O_WRONLY), "a");
    rewind(file);
    fputs("2", file);
    fclose(file);

    file = fopen(name, "r");
    puts(fgets(text, sizeof text, file));
    fclose(file);
    return remove(name);
}
