/* The environment: the guest's own copy of the variables that the host granted. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

char **__svm_environment(void);
void __svm_note(const char *);

char **environ;

/* Also called on first use, since a library's host need not run constructors. */
__attribute__((constructor)) static void fetch(void) {
    if (!environ) environ = __svm_environment();
}

/* The entry of a variable, or else the null pointer that ends the list. */
static char **find(const char *name, size_t length) {
    fetch();
    char **entry = environ;
    while (*entry && !(strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')) entry++;
    return entry;
}

static int put(char *definition) {
    static char **own_list;
    char **entry = find(definition, strcspn(definition, "="));
    if (!*entry) {
        size_t count = (size_t)(entry - environ);
        char **longer = calloc(count + 2, sizeof *longer);
        if (!longer) return -1;
        memcpy(longer, environ, count * sizeof *longer);
        free(own_list);
        environ = own_list = longer;
        entry = longer + count;
    }
    *entry = definition;
    return 0;
}

static int is_name(const char *name) { return name && *name && !strchr(name, '='); }

char *getenv(const char *name) {
    size_t length = strlen(name);
    char *definition = *find(name, length);
    return definition ? definition + length + 1 : NULL;
}

int setenv(const char *name, const char *value, int overwrite) {
    if (!is_name(name)) return errno = EINVAL, -1;
    size_t length = strlen(name);
    if (!overwrite && *find(name, length)) return 0;
    /* The program may still hold an earlier value, so none is freed. The chain shows that they are no leak. */
    static struct kept { struct kept *earlier; char text[]; } *latest;
    struct kept *kept = malloc(sizeof *kept + length + strlen(value) + 2);
    if (!kept) return -1;
    kept->earlier = latest;
    latest = kept;
    char *definition = kept->text;
    strcpy(definition, name)[length] = '=';
    strcpy(definition + length + 1, value);
    return put(definition);
}

int unsetenv(const char *name) {
    if (!is_name(name)) return errno = EINVAL, -1;
    for (char **entry = find(name, strlen(name)); *entry; entry++) entry[0] = entry[1];
    return 0;
}

int clearenv(void) {
    fetch();
    *environ = NULL;
    return 0;
}

int putenv(char *definition) { return strchr(definition, '=') ? put(definition) : unsetenv(definition); }

int system(const char *command) {
    if (!command) return 0;
    __svm_note("system fails: the sandbox cannot run other programs");
    errno = ENOSYS;
    return -1;
}

int getpid(void) { return 1; }
