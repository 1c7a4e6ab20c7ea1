// unchecked: leak
/* fnmatch on seeded patterns, and folders listed, entered and searched with glob. */
#define _GNU_SOURCE
#include "digest.h"
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

static void match_at_random(void) {
    static const char *const elements[] = {"a", "b", "A", "/", ".", "*", "*", "?", "[ab]", "[!a]", "[a-c]", "[]a]", "[[:upper:]]", "\\*", "[.]"};
    static const char *const letters[] = {"a", "a", "b", "A", "/", ".", "*", "]"};
    static const int flags[] = {0, FNM_PATHNAME, FNM_PERIOD, FNM_PATHNAME | FNM_PERIOD, FNM_CASEFOLD, FNM_NOESCAPE, FNM_LEADING_DIR};
    for (int i = 0; i < 6000; i++) {
        char pattern[64] = "", name[16] = "";
        for (int length = (int)(next() % 4); length > 0; length--) strcat(pattern, PICK(elements));
        for (int length = (int)(next() % 4); length > 0; length--) strcat(name, PICK(letters));
        int flag = PICK(flags);
        if (fnmatch(pattern, name, flag) == 0) note("%s %s %d", pattern, name, flag);
    }
    report("fnmatch");
}

static void expand(const char *pattern, int flags) {
    glob_t found = {.gl_offs = 2};
    int result = glob(pattern, flags, NULL, &found);
    printf("%s: %d", pattern, result);
    if (result == 0 && flags & GLOB_DOOFFS) glob("tree/su?", flags | GLOB_APPEND, NULL, &found);
    for (size_t i = 0; result == 0 && i < found.gl_pathc; i++) printf(" %s", found.gl_pathv[found.gl_offs + i]);
    puts("");
    if (result == 0) globfree(&found);
}

static int count(DIR *folder) {
    int entries = 0;
    while (readdir(folder)) entries++;
    return entries;
}

int main(void) {
    match_at_random();
    mkdir("tree", 0777);
    mkdir("tree/sub", 0777);
    mkdir("many", 0777);
    const char *files[] = {"tree/b.txt", "tree/a.txt", "tree/c*", "tree/.hidden", "tree/sub/d.txt"};
    for (int i = 0; i < 5; i++) fclose(fopen(files[i], "w"));
    expand("t*/*.txt", 0);
    expand("tree/*", GLOB_MARK);
    expand("tree/.h*", 0);
    expand("tree/*/", 0);
    expand("*/*/[c-e].txt", 0);
    expand("tree/c\\*", 0);
    expand("tree/[ab].txt", GLOB_DOOFFS);
    expand("tree/z*", 0);
    expand("tree/z*", GLOB_NOCHECK);
    expand("missing/*", GLOB_ERR);

    struct dirent **sorted;
    int total = scandir("tree", &sorted, NULL, alphasort);
    for (int i = 0; i < total; i++) printf("%s%s ", sorted[i]->d_name, sorted[i]->d_type == DT_DIR ? "/" : "");
    printf("%d %d\n", !opendir("missing") && errno == ENOENT, !opendir("tree/a.txt") && errno == ENOTDIR);

    char start[4096], name[200];
    DIR *many = opendir("many");
    printf("%d ", count(many));
    getcwd(start, sizeof start);
    chdir("many");
    for (int i = 0; i < 100; i++) {
        sprintf(name, "%0150d", i);
        fclose(fopen(name, "w"));
    }
    rewinddir(many);
    printf("%d %s ", count(many), getcwd(NULL, 0) + strlen(start));
    printf("%s %d\n", realpath("../tree/./sub//d.txt", NULL) + strlen(start), !getcwd(name, 2) && errno == ERANGE);

    struct stat status;
    utime("../tree/a.txt", &(struct utimbuf){1, 1000000000});
    stat("../tree/a.txt", &status);
    printf("%ld %ld\n", (long)status.st_atime, (long)status.st_mtime);

    const char *paths[] = {"/usr/lib", "/usr/", "a//b//", "name", "/", "", "///a", "a/."};
    for (int i = 0; i < 8; i++) printf("[%s %s]", dirname(strcpy(name, paths[i])), basename(strcpy(start, paths[i])));
    puts("");
}
