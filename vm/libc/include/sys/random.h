/* Random bytes, if the host grants them. */
#ifndef __SVM_SYS_RANDOM_H
#define __SVM_SYS_RANDOM_H

#include <sys/types.h>

#define GRND_NONBLOCK 1
#define GRND_RANDOM 2
#define GRND_INSECURE 4

ssize_t getrandom(void *, size_t, unsigned);
int getentropy(void *, size_t);

#endif
