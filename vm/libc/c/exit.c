/* Ending the program. Every program compiles this file, so it includes no header. */

void __svm_fini(void);
_Noreturn void __svm_exit(int);

enum { MAX_HANDLERS = 1024 };

struct handlers {
    int count;
    void (*functions[MAX_HANDLERS])(void);
};
static struct handlers normal, quick;

static int add(struct handlers *handlers, void (*function)(void)) {
    if (handlers->count == MAX_HANDLERS) return -1;
    handlers->functions[handlers->count++] = function;
    return 0;
}

static void run(struct handlers *handlers) {
    while (handlers->count > 0) handlers->functions[--handlers->count]();
}

int atexit(void (*function)(void)) { return add(&normal, function); }
int at_quick_exit(void (*function)(void)) { return add(&quick, function); }

_Noreturn void exit(int status) {
    static int destructors_begun;
    run(&normal);
    if (!destructors_begun++) __svm_fini();
    __svm_exit(status);
}

_Noreturn void quick_exit(int status) {
    run(&quick);
    __svm_exit(status);
}
