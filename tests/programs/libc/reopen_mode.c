/* freopen without a name either grants the new mode or fails; it never gives a stream that cannot be written. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
    char name[] = "reopenXXXXXX";
    close(mkstemp(name));
    FILE *file = freopen(NULL, "w", fopen(name, "r"));
    puts(!file || (fputs("new", file) >= 0 && fclose(file) == 0) ? "consistent" : "the text was lost");
    return remove(name);
}
