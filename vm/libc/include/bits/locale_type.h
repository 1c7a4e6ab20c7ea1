/* A locale as a value. */
#ifndef __SVM_BITS_LOCALE_TYPE_H
#define __SVM_BITS_LOCALE_TYPE_H

typedef const struct __svm_locale *locale_t;

#endif
