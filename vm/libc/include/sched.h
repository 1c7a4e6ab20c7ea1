/* Giving up the processor. */
#ifndef __SVM_SCHED_H
#define __SVM_SCHED_H

int sched_yield(void);

#endif
