/* Where an offset in a file counts from. */
#ifndef __SVM_BITS_SEEK_H
#define __SVM_BITS_SEEK_H

#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

#endif
