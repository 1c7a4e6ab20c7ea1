/* Finding the paths that match a pattern of the shell. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void __svm_note(const char *);

struct search {
    int flags;
    int (*on_error)(const char *, int);
    glob_t *found;
    /* How many pointers `gl_pathv` is known to have room for. */
    size_t room;
    /* The path so far, with room for a slash to mark it. */
    char path[PATH_MAX + 2];
};

static int add(struct search *search, const char *path) {
    glob_t *found = search->found;
    size_t end = found->gl_offs + found->gl_pathc;
    if (end + 2 > search->room) {
        char **longer = reallocarray(found->gl_pathv, 2 * (end + 2), sizeof *longer);
        if (!longer) return GLOB_NOSPACE;
        found->gl_pathv = longer;
        search->room = 2 * (end + 2);
    }
    found->gl_pathv[end] = strdup(path);
    if (!found->gl_pathv[end]) return GLOB_NOSPACE;
    found->gl_pathv[end + 1] = NULL;
    found->gl_pathc++;
    return 0;
}

static int add_if_present(struct search *search, size_t length) {
    struct stat status;
    if (lstat(search->path, &status) != 0) return 0;
    if (search->flags & GLOB_MARK && search->path[length - 1] != '/' && stat(search->path, &status) == 0 && S_ISDIR(status.st_mode))
        strcpy(search->path + length, "/");
    return add(search, search->path);
}

static int expand(struct search *search, size_t length, const char *pattern);

/* Tries each name in the folder reached so far against the first `size` bytes of the pattern. */
static int expand_names(struct search *search, size_t length, const char *pattern, size_t size) {
    const char *path = length ? search->path : ".";
    DIR *folder = opendir(path);
    if (!folder) {
        if (errno == ENOTDIR) return 0;
        return (search->on_error && search->on_error(path, errno)) || search->flags & GLOB_ERR ? GLOB_ABORTED : 0;
    }
    char *part = strndup(pattern, size);
    int result = part ? 0 : GLOB_NOSPACE, flags = FNM_PERIOD | (search->flags & GLOB_NOESCAPE ? FNM_NOESCAPE : 0);
    for (struct dirent *entry; result == 0 && (entry = readdir(folder));) {
        size_t longer = length + strlen(entry->d_name);
        if (longer >= PATH_MAX || fnmatch(part, entry->d_name, flags) != 0) continue;
        strcpy(search->path + length, entry->d_name);
        result = expand(search, longer, pattern + size);
    }
    free(part);
    closedir(folder);
    return result;
}

/* Adds the paths that start with `length` bytes of the search's path, and go on as the pattern says. */
static int expand(struct search *search, size_t length, const char *pattern) {
    while (*pattern) {
        size_t size = *pattern == '/' ? 1 : strcspn(pattern, "/");
        if (strcspn(pattern, "*?[") < size) return expand_names(search, length, pattern, size);
        if (length + size >= PATH_MAX) return 0;
        for (const char *end = pattern + size; pattern < end; pattern++) {
            if (*pattern == '\\' && pattern + 1 < end && !(search->flags & GLOB_NOESCAPE)) pattern++;
            search->path[length++] = *pattern;
        }
        search->path[length] = 0;
    }
    return add_if_present(search, length);
}

static int by_text(const void *a, const void *b) { return strcoll(*(char *const *)a, *(char *const *)b); }

int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found) {
    if (flags >= 2 * GLOB_NOESCAPE) __svm_note("glob ignores the flags that <glob.h> does not define");
    if (!(flags & GLOB_APPEND)) {
        *found = (glob_t){.gl_offs = flags & GLOB_DOOFFS ? found->gl_offs : 0};
        if (flags & GLOB_DOOFFS && !(found->gl_pathv = calloc(found->gl_offs + 1, sizeof(char *)))) return GLOB_NOSPACE;
    }
    struct search search = {.flags = flags, .on_error = on_error, .found = found};
    size_t earlier = found->gl_pathc;
    int result = expand(&search, 0, pattern);
    if (result != 0) return result;
    if (found->gl_pathc == earlier) return flags & GLOB_NOCHECK ? add(&search, pattern) : GLOB_NOMATCH;
    if (!(flags & GLOB_NOSORT)) qsort(found->gl_pathv + found->gl_offs + earlier, found->gl_pathc - earlier, sizeof(char *), by_text);
    return 0;
}

void globfree(glob_t *found) {
    for (size_t i = 0; i < found->gl_pathc; i++) free(found->gl_pathv[found->gl_offs + i]);
    free(found->gl_pathv);
    found->gl_pathv = NULL;
    found->gl_pathc = 0;
}
