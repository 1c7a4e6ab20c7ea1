/* The name that the program was run under. */
#include <string.h>

char **__svm_arguments(void);

char *program_invocation_name = "", *program_invocation_short_name = "";

/* This runs before the program's own constructors. */
__attribute__((constructor(101))) static void fetch(void) {
    char *name = *__svm_arguments();
    if (!name) return;
    char *slash = strrchr(name, '/');
    program_invocation_name = name;
    program_invocation_short_name = slash ? slash + 1 : name;
}
