/* An old name of <fcntl.h>. */
#ifndef __SVM_SYS_FCNTL_H
#define __SVM_SYS_FCNTL_H

#include <fcntl.h>

#endif
