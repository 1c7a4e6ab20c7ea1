// unchecked: leak
/* Search trees and tables, mappings, strptime, and the smaller things that Unix programs expect. */
#define _GNU_SOURCE
#include "digest.h"
#include <arpa/inet.h>
#include <byteswap.h>
#include <err.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

static int deepest;
static int by_value(const void *a, const void *b) { return (int)((long)a - (long)b); }
static int by_weight(const void *a, const void *b, void *weights) { return ((int *)weights)[*(int *)a] - ((int *)weights)[*(int *)b]; }

static void visit(const void *node, VISIT when, int depth) {
    if (when == postorder || when == leaf) note("%ld", *(long *)node);
    deepest = MAX(deepest, depth);
}

static void search(void) {
    void *root = NULL;
    for (long key = 1; key <= 500; key++) tsearch((void *)key, &root, by_value);
    for (int i = 0; i < 1000; i++) {
        void *key = (void *)(1 + next() % 700);
        if (i % 2) note("%d", tdelete(key, &root, by_value) != NULL);
        else if (!tfind(key, &root, by_value)) note("%ld", *(long *)tsearch(key, &root, by_value));
    }
    twalk(root, visit);
    printf("balanced %d ", deepest < 18);
    hcreate(50);
    for (long i = 0; i < 200; i++) {
        char key[8];
        sprintf(key, "k%d", (int)(next() % 50));
        ENTRY *entry = hsearch((ENTRY){strdup(key), (void *)i}, i % 2 ? ENTER : FIND);
        note("%ld", entry ? (long)entry->data : -1);
    }
    hdestroy();
    report("search");
}

static void read_dates(void) {
    static const char *const formats[] = {
        "%F %T", "%c", "%D %r", "%A, %e %B %Y", "%y%m%d%H%M%S", "%Y %j", "%C %y %U %a", "%Y %W %u", "%p %l:%M", "%s", "%R%z %Z|", "%b%n%d%%",
    };
    for (int i = 0; i < 600; i++) {
        char text[100];
        const char *format = formats[i % 12];
        strftime(text, sizeof text, format, gmtime(&(time_t){(time_t)(next() % 4000000000)}));
        if (i % 5 == 0) text[next() % strlen(text)] = '?';
        struct tm t = {.tm_mday = 1};
        char *rest = strptime(text, format, &t);
        note("%s '%s'", text, rest ? rest : "refused");
        if (rest) note("%d %d %d %d %d %d %d %d", t.tm_year, t.tm_mon, t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec, t.tm_wday, t.tm_yday);
    }
    report("strptime");
}

static void map(void) {
    long page = sysconf(_SC_PAGESIZE);
    for (int round = 0; round < 2; round++) {
        char *bytes = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        printf("%d %ld ", bytes[2 * page]++, (long)bytes % page);
        printf("%d ", munmap(bytes, page));
        printf("%d %d, ", ++bytes[2 * page], munmap(bytes + 1, page));
        munmap(bytes + page, 2 * page);
    }
    FILE *file = tmpfile();
    fprintf(file, "%*smapped", (int)page, "");
    fflush(file);
    printf("%s ", (char *)mmap(NULL, 6, PROT_READ, MAP_PRIVATE, fileno(file), page));
    printf("%d\n", mmap(NULL, 0, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED && errno == EINVAL);
}

int main(int count, char **words) {
    setenv("TZ", "UTC0", 1);
    search();
    read_dates();
    map();
    int weights[] = {30, 10, 20}, order[] = {0, 1, 2};
    qsort_r(order, 3, sizeof *order, by_weight, weights);
    char name[] = "fileXXXXXX", text[100] = "";
    printf("%d%d%d %s %d\n", order[0], order[1], order[2], gcvt(1e20, 5, text), !strstr(mktemp(name), "XXXXXX") && access(name, F_OK));
    printf("%x %x %x %d %d\n", htonl(0x1020304), ntohs(0x102), bswap_32(0x1020304), roundup(9, 4), (u_char)-1);

    struct rusage usage;
    struct rlimit limit;
    struct tms ticks;
    while (clock() < CLOCKS_PER_SEC / 20) {}
    printf("%d ", getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_utime.tv_sec + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec > 0);
    printf("%d ", times(&ticks) != -1 && ticks.tms_utime + ticks.tms_stime > 0);
    printf("%d\n", getrlimit(RLIMIT_NOFILE, &limit) == 0 && (long)limit.rlim_cur == sysconf(_SC_OPEN_MAX));

    freopen("messages", "w+", stderr);
    errno = ENOENT;
    warn("open %s", "x");
    warnx("%d left", 3);
    rewind(stderr);
    while (fgets(text, sizeof text, stderr)) printf("%s", strchr(text, ':'));
    errx(0, "done");
}
