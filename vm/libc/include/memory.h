/* An old name of <string.h>. */
#ifndef __SVM_MEMORY_H
#define __SVM_MEMORY_H

#include <string.h>

#endif
