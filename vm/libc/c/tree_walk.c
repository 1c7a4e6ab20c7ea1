/* Walking a tree of files. An open folder holds no descriptor, so the limit on those needs no care. */
#include <bits/internal.h>
#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct walk {
    /* One of these two is null. */
    int (*visit)(const char *, const struct stat *, int, struct FTW *);
    int (*visit_plainly)(const char *, const struct stat *, int);
    int flags;
    dev_t device;
    /* A tree of the statuses of the folders so far, to which links may lead again. */
    void *seen;
    char path[PATH_MAX];
};

void tdestroy(void *, void (*)(void *));

static int by_identity(const void *left, const void *right) {
    const struct stat *a = left, *b = right;
    if (a->st_dev != b->st_dev) return a->st_dev < b->st_dev ? -1 : 1;
    return (a->st_ino > b->st_ino) - (a->st_ino < b->st_ino);
}

static int remember(struct walk *walk, const struct stat *status) {
    struct stat *copy = malloc(sizeof *copy);
    if (copy && tsearch(memcpy(copy, status, sizeof *copy), &walk->seen, by_identity)) return 0;
    free(copy);
    return -1;
}

static int report(struct walk *walk, const struct stat *status, int kind, struct FTW place) {
    if (walk->visit) return walk->visit(walk->path, status, kind, &place);
    return walk->visit_plainly(walk->path, status, kind == FTW_SLN ? FTW_NS : kind);
}

static int walk_path(struct walk *walk, struct FTW place);

static int walk_entries(struct walk *walk, DIR *folder, int level) {
    size_t length = strlen(walk->path), base = length + (walk->path[length - 1] != '/');
    int result = 0;
    for (struct dirent *entry; result == 0 && (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        if (base + strlen(entry->d_name) >= PATH_MAX) return fail(ENAMETOOLONG);
        walk->path[base - 1] = '/';
        strcpy(walk->path + base, entry->d_name);
        result = walk_path(walk, (struct FTW){(int)base, level});
    }
    walk->path[length] = 0;
    return result;
}

static int walk_folder(struct walk *walk, const struct stat *status, struct FTW place) {
    if (!(walk->flags & FTW_PHYS)) {
        if (tfind(status, &walk->seen, by_identity)) return 0;
        if (remember(walk, status) != 0) return -1;
    }
    DIR *folder = opendir(walk->path);
    if (!folder) return errno == EACCES ? report(walk, status, FTW_DNR, place) : -1;
    int result = walk->flags & FTW_DEPTH ? 0 : report(walk, status, FTW_D, place);
    if (result == 0) result = walk_entries(walk, folder, place.level + 1);
    closedir(folder);
    return result == 0 && walk->flags & FTW_DEPTH ? report(walk, status, FTW_DP, place) : result;
}

static int walk_path(struct walk *walk, struct FTW place) {
    struct stat status = {0};
    if (lstat(walk->path, &status) != 0) return place.level == 0 ? -1 : report(walk, &status, FTW_NS, place);
    if (S_ISLNK(status.st_mode)) {
        if (walk->flags & FTW_PHYS) return report(walk, &status, FTW_SL, place);
        if (stat(walk->path, &status) != 0) return report(walk, &status, FTW_SLN, place);
    }
    if (place.level == 0) walk->device = status.st_dev;
    if (walk->flags & FTW_MOUNT && status.st_dev != walk->device) return 0;
    return S_ISDIR(status.st_mode) ? walk_folder(walk, &status, place) : report(walk, &status, FTW_F, place);
}

static int start(struct walk *walk, const char *root) {
    size_t length = strlen(root);
    while (length > 1 && root[length - 1] == '/') length--;
    if (length >= PATH_MAX) return fail(ENAMETOOLONG);
    const char *slash = strrchr(memcpy(walk->path, root, length), '/');
    int result = walk_path(walk, (struct FTW){slash ? (int)(slash + 1 - walk->path) : 0, 0});
    tdestroy(walk->seen, free);
    return result;
}

int ftw(const char *root, int (*visit)(const char *, const struct stat *, int), int) {
    return start(&(struct walk){.visit_plainly = visit}, root);
}

int nftw(const char *root, int (*visit)(const char *, const struct stat *, int, struct FTW *), int, int flags) {
    if (!(flags & FTW_CHDIR)) return start(&(struct walk){.visit = visit, .flags = flags}, root);
    __svm_note("nftw fails with FTW_CHDIR");
    return fail(ENOSYS);
}
