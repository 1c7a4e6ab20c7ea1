/* The processor's time, in the ticks of sysconf(_SC_CLK_TCK). */
#ifndef __SVM_SYS_TIMES_H
#define __SVM_SYS_TIMES_H

#include <sys/types.h>

struct tms {
    clock_t tms_utime, tms_stime, tms_cutime, tms_cstime;
};

clock_t times(struct tms *);

#endif
