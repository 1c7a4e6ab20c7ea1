/* An old name of <poll.h>. */
#ifndef __SVM_SYS_POLL_H
#define __SVM_SYS_POLL_H

#include <poll.h>

#endif
