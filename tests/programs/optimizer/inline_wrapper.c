// An inline definition that wraps the external function of its name runs at most once for a call.
int printf(const char *, ...);
int library_puts(const char *) __asm__("puts");

int wrapped;

extern inline __attribute__((gnu_inline)) int puts(const char *text) {
    wrapped++;
    return library_puts(text);
}

int main(void) {
    library_puts("direct");
    printf("%d\n", wrapped);
    puts("by name");
    printf("%d\n", wrapped <= 1);
    return 0;
}
