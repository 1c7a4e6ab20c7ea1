/* Applies one call to each form of path, each in a tree of its own, and prints the result and what the tree holds then. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const paths[] = {
    "file", "file/", "file/.", "file/..", "file/x", "empty", "empty/", "empty/.", "empty/..", "empty/./", "full//",
    "full/../file", "missing", "missing/", "missing/.", "missing/../file", "to-file", "to-file/", "to-empty", "to-empty/",
    "to-empty/.", "to-missing", "to-missing/", "loop", "loop/", "absolute-file", "absolute-file/", "absolute-full/inner",
    "absolute-full/../file", "to-file-slash", "full/up/file", "",
};

static int opened(int descriptor) { return descriptor < 0 ? -1 : close(descriptor); }
static int kind(int result, const struct stat *status) { return result < 0 ? -1 : (int)(status->st_mode >> 12); }

static int apply(const char *call, const char *path) {
    struct stat status;
    char target[4096];
    if (!strcmp(call, "read")) return opened(open(path, O_RDONLY));
    if (!strcmp(call, "write")) return opened(open(path, O_WRONLY | O_TRUNC));
    if (!strcmp(call, "create")) return opened(open(path, O_RDONLY | O_CREAT, 0600));
    if (!strcmp(call, "create-new")) return opened(open(path, O_WRONLY | O_CREAT | O_EXCL, 0600));
    if (!strcmp(call, "no-follow")) return opened(open(path, O_RDONLY | O_NOFOLLOW));
    if (!strcmp(call, "folder")) return opened(open(path, O_RDONLY | O_DIRECTORY));
    if (!strcmp(call, "stat")) return kind(stat(path, &status), &status);
    if (!strcmp(call, "lstat")) return kind(lstat(path, &status), &status);
    if (!strcmp(call, "access")) return access(path, R_OK);
    if (!strcmp(call, "readlink")) return readlink(path, target, sizeof target) < 0 ? -1 : 0;
    if (!strcmp(call, "chmod")) return chmod(path, 0700);
    if (!strcmp(call, "unlink")) return unlink(path);
    if (!strcmp(call, "rmdir")) return rmdir(path);
    if (!strcmp(call, "remove")) return remove(path);
    if (!strcmp(call, "mkdir")) return mkdir(path, 0700);
    if (!strcmp(call, "rename-from")) return rename(path, "new");
    if (!strcmp(call, "rename-file-to")) return rename("full/inner", path);
    if (!strcmp(call, "rename-folder-to")) return rename("full", path);
    return chdir(path);
}

/* Prints a letter for each name: f for a file, 0 for an empty one, d for a folder, l for a link, and - for nothing. */
static void show_tree(const char *tree) {
    const char *names[] = {"file", "empty", "full", "full/inner", "missing", "new", "to-file", "to-empty", "to-missing", "absolute-file"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char path[4096];
        struct stat status;
        snprintf(path, sizeof path, "%s/%s", tree, names[i]);
        if (lstat(path, &status) != 0) putchar('-');
        else putchar(S_ISDIR(status.st_mode) ? 'd' : S_ISLNK(status.st_mode) ? 'l' : status.st_size ? 'f' : '0');
    }
}

/* The arguments are the call and the absolute path of the folder that holds the trees 0, 1, 2 and so on. */
int main(int count, char **arguments) {
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        char tree[2048];
        snprintf(tree, sizeof tree, "%s/%zu", arguments[2], i);
        if (chdir(tree) != 0) return 1;
        int result = apply(arguments[1], paths[i]), error = errno;
        show_tree(tree);
        printf(" %s %s: ", arguments[1], paths[i]);
        if (result < 0) printf("%s\n", strerror(error));
        else printf("%d\n", result);
    }
}
