/* What the program has used, and may use. */
#include <errno.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

long __svm_now(int monotonic);
void __svm_note(const char *);

enum { TICKS_PER_SECOND = 100, PAGE_SIZE = 4096, MAX_DESCRIPTORS = 256 };

static int refuse(void) {
    errno = EINVAL;
    return -1;
}

long sysconf(int name) {
    switch (name) {
    case _SC_ARG_MAX: return 2 << 20;
    case _SC_LINE_MAX: return LINE_MAX;
    case _SC_IOV_MAX: return IOV_MAX;
    case _SC_GETGR_R_SIZE_MAX:
    case _SC_GETPW_R_SIZE_MAX: return 1024;
    case _SC_CLK_TCK: return TICKS_PER_SECOND;
    case _SC_OPEN_MAX: return MAX_DESCRIPTORS;
    case _SC_PAGESIZE: return PAGE_SIZE;
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN: return 1;
    default: return refuse();
    }
}

static long path_limit(int name) { return name == _PC_NAME_MAX ? NAME_MAX : name == _PC_PATH_MAX ? PATH_MAX : refuse(); }

long pathconf(const char *, int name) { return path_limit(name); }
long fpathconf(int, int name) { return path_limit(name); }
int getpagesize(void) { return PAGE_SIZE; }
int getdtablesize(void) { return MAX_DESCRIPTORS; }

clock_t times(struct tms *used) {
    clock_t processor_time = clock();
    if (processor_time < 0) return -1;
    if (used) *used = (struct tms){.tms_utime = processor_time / (CLOCKS_PER_SEC / TICKS_PER_SECOND)};
    return __svm_now(1) / (1000000000 / TICKS_PER_SECOND);
}

int getrusage(int who, struct rusage *usage) {
    if (who != RUSAGE_SELF && who != RUSAGE_CHILDREN) return refuse();
    clock_t microseconds = who == RUSAGE_SELF ? clock() : 0;
    if (microseconds < 0) return -1;
    *usage = (struct rusage){.ru_utime = {microseconds / CLOCKS_PER_SEC, microseconds % CLOCKS_PER_SEC}};
    return 0;
}

int getrlimit(int resource, struct rlimit *limit) {
    if (resource == RLIMIT_STACK) {
        __svm_note("getrlimit cannot tell the size of the stack, and gives the default of 8 MiB");
        *limit = (struct rlimit){8 << 20, 8 << 20};
    } else if (resource == RLIMIT_NOFILE) {
        *limit = (struct rlimit){MAX_DESCRIPTORS, MAX_DESCRIPTORS};
    } else if (resource == RLIMIT_CORE) {
        *limit = (struct rlimit){0, 0};
    } else {
        __svm_note("getrlimit fails for the limits that the host sets: time, memory and the size of files");
        return refuse();
    }
    return 0;
}
