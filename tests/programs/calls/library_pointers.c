/* The functions that are instructions on the VM can still be called through pointers. */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

void *(*volatile copy)(void *, const void *, size_t) = memcpy;
void *(*volatile move)(void *, const void *, size_t) = memmove;
void *(*volatile fill)(void *, int, size_t) = memset;
void (*volatile leave)(jmp_buf, int) = longjmp;

int main(void) {
    static jmp_buf back;
    static char text[8];
    if (setjmp(back) == 3) return puts(text) < 0;
    puts(fill(text, '-', 7));
    puts(copy(text + 1, "abc", 3));
    puts(move(text + 2, text, 4));
    leave(back, 3);
}
