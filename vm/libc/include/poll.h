/* Waiting for descriptors. */
#ifndef __SVM_POLL_H
#define __SVM_POLL_H

typedef unsigned long nfds_t;

struct pollfd {
    int fd;
    short events, revents;
};

#define POLLIN 1
#define POLLPRI 2
#define POLLOUT 4
#define POLLERR 8
#define POLLHUP 16
#define POLLNVAL 32
#define POLLRDNORM 64
#define POLLRDBAND 128
#define POLLWRNORM 256
#define POLLWRBAND 512

int poll(struct pollfd *, nfds_t, int);

#endif
