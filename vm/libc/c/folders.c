/* Listing folders, and what else is built on the host's calls for paths. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

long __svm_list_folder(const char *path, void *records, size_t size);
int __svm_real_path(const char *path, char *result, size_t size), __svm_descriptor_path(int, char *, size_t);

/* The whole listing is read at once, so an open folder holds nothing of the host's and can go into a snapshot. */
struct __svm_folder {
    char *records;
    long size, position;
    /* It is -1 until the program asks for one. */
    int descriptor;
    struct dirent current;
    /* An absolute path, so that rewinding still works after chdir. */
    char path[PATH_MAX];
};

static int read_listing(DIR *folder) {
    for (size_t room = 8192;; room *= 4) {
        char *records = malloc(room);
        if (!records) return -1;
        int earlier_errno = errno;
        long size = __svm_list_folder(folder->path, records, room);
        if (size >= 0) {
            free(folder->records);
            folder->records = records;
            folder->size = size;
            return 0;
        }
        free(records);
        if (errno != ERANGE) return -1;
        errno = earlier_errno;
    }
}

/* The folder is given by its path, or else by a descriptor. */
static DIR *open_folder(const char *path, int descriptor) {
    DIR *folder = calloc(1, sizeof *folder);
    if (!folder) return NULL;
    folder->descriptor = descriptor;
    int failed = path ? __svm_real_path(path, folder->path, PATH_MAX) : __svm_descriptor_path(descriptor, folder->path, PATH_MAX);
    if (!failed && read_listing(folder) == 0) return folder;
    free(folder);
    return NULL;
}

DIR *opendir(const char *path) { return open_folder(path, -1); }
DIR *fdopendir(int descriptor) { return open_folder(NULL, descriptor); }

int dirfd(DIR *folder) {
    if (folder->descriptor < 0) folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder->descriptor;
}

struct dirent *readdir(DIR *folder) {
    if (folder->position >= folder->size) return NULL;
    const struct dirent *record = (struct dirent *)(folder->records + folder->position);
    folder->position += record->d_reclen;
    /* Programs copy a whole `struct dirent`, which is longer than the record. */
    return memcpy(&folder->current, record, record->d_reclen < sizeof *record ? record->d_reclen : sizeof *record);
}

int readdir_r(DIR *folder, struct dirent *entry, struct dirent **result) {
    struct dirent *next = readdir(folder);
    *result = next ? memcpy(entry, next, next->d_reclen < sizeof *entry ? next->d_reclen : sizeof *entry) : NULL;
    return 0;
}

int closedir(DIR *folder) {
    if (folder->descriptor >= 0) close(folder->descriptor);
    free(folder->records);
    free(folder);
    return 0;
}

void rewinddir(DIR *folder) {
    if (read_listing(folder) != 0) folder->size = 0;
    folder->position = 0;
}

long telldir(DIR *folder) { return folder->position; }
void seekdir(DIR *folder, long position) { folder->position = position; }
int alphasort(const struct dirent **a, const struct dirent **b) { return strcoll((*a)->d_name, (*b)->d_name); }

int scandir(const char *path, struct dirent ***result, int (*is_wanted)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **)) {
    enum { SHORTEST_RECORD = 16 };
    DIR *folder = opendir(path);
    if (!folder) return -1;
    struct dirent **list = calloc((size_t)folder->size / SHORTEST_RECORD, sizeof *list), *entry;
    int count = 0;
    while (list && (entry = readdir(folder))) {
        if (is_wanted && !is_wanted(entry)) continue;
        list[count] = malloc(sizeof *entry);
        if (list[count]) {
            *list[count++] = *entry;
        } else {
            while (count > 0) free(list[--count]);
            free(list);
            list = NULL;
        }
    }
    closedir(folder);
    if (!list) return -1;
    if (compare) qsort(list, (size_t)count, sizeof *list, (int (*)(const void *, const void *))compare);
    *result = list;
    return count;
}

/* Without a buffer, the result goes into a new block. */
static char *real_path(const char *path, char *buffer, size_t size) {
    char *result = buffer ? buffer : malloc(size);
    if (result && __svm_real_path(path, result, size) == 0) return result;
    if (!buffer) free(result);
    return NULL;
}

char *realpath(const char *path, char *buffer) { return real_path(path, buffer, PATH_MAX); }

char *getcwd(char *buffer, size_t size) {
    if (buffer && size == 0) {
        errno = EINVAL;
        return NULL;
    }
    return real_path(".", buffer, size ? size : PATH_MAX);
}

int utime(const char *path, const struct utimbuf *times) {
    if (!times) return utimes(path, NULL);
    return utimes(path, (struct timeval[]){{times->actime, 0}, {times->modtime, 0}});
}

int truncate(const char *path, off_t size) {
    int descriptor = open(path, O_WRONLY);
    if (descriptor < 0) return -1;
    int result = ftruncate(descriptor, size);
    close(descriptor);
    return result;
}
