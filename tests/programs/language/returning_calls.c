// flags: -w
/* Functions that return, although a name or an attribute near them suggests otherwise. */
int puts(const char *);

int abort(const char *transaction);

static void spin(void) { for (;;) {} }
static void (__attribute__((noreturn)) *handler(void))(void) { return (void *)spin; }

int main(void) {
    abort("abort");
    if (handler()) puts("handler");
}

int abort(const char *transaction) { return puts(transaction); }
