/* An old name of <errno.h>. */
#ifndef __SVM_SYS_ERRNO_H
#define __SVM_SYS_ERRNO_H

#include <errno.h>

#endif
