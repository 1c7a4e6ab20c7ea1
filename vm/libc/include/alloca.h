/* Memory that lasts until the calling function returns. */
#ifndef __SVM_ALLOCA_H
#define __SVM_ALLOCA_H

#define alloca(size) __builtin_alloca(size)

#endif
