/* A time to the nanosecond. */
#ifndef __SVM_BITS_TIMESPEC_H
#define __SVM_BITS_TIMESPEC_H

struct timespec {
    long tv_sec, tv_nsec;
};

#endif
