/* Waiting for descriptors. A file is always ready, and so is any output. The host cannot tell whether a pipe or a
   terminal has input. */
#include <bits/internal.h>
#include <errno.h>
#include <poll.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { READING = POLLIN | POLLRDNORM, WRITING = POLLOUT | POLLWRNORM };

/* Which of the events hold now, or -1. */
static int events_of(int descriptor, int wanted) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return POLLNVAL;
    int may_block = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || isatty(descriptor);
    if (!(may_block && wanted & READING)) return wanted & (READING | WRITING);
    __svm_note("poll and select fail for input from a pipe or a terminal");
    return fail(ENOSYS);
}

/* Nothing becomes ready later, so all that is left is to let the time pass. */
static int pass_time(const struct timespec *duration) {
    if (duration) return nanosleep(duration, NULL);
    __svm_note("poll and select fail if they would wait for ever");
    return fail(ENOSYS);
}

int poll(struct pollfd *entries, nfds_t count, int milliseconds) {
    int ready = 0;
    for (nfds_t i = 0; i < count; i++) {
        int events = entries[i].fd < 0 ? 0 : events_of(entries[i].fd, entries[i].events);
        if (events < 0) return -1;
        entries[i].revents = (short)events;
        ready += events != 0;
    }
    struct timespec duration = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    return ready ? ready : pass_time(milliseconds < 0 ? NULL : &duration);
}

int select(int count, fd_set *readers, fd_set *writers, fd_set *exceptions, struct timeval *limit) {
    fd_set *sets[] = {readers, writers, exceptions};
    static const int wanted[] = {POLLIN, POLLOUT, POLLPRI};
    int ready = 0;
    if (count < 0 || count > FD_SETSIZE) return fail(EINVAL);
    for (int set = 0; set < 3; set++) {
        for (int descriptor = 0; sets[set] && descriptor < count; descriptor++) {
            if (!FD_ISSET(descriptor, sets[set])) continue;
            int events = events_of(descriptor, wanted[set]);
            if (events < 0) return -1;
            if (events == POLLNVAL) return fail(EBADF);
            if (events) ready++;
            else FD_CLR(descriptor, sets[set]);
        }
    }
    if (ready) return ready;
    if (!limit) return pass_time(NULL);
    return pass_time(&(struct timespec){limit->tv_sec + limit->tv_usec / 1000000, limit->tv_usec % 1000000 * 1000});
}
