/* glibc's name for the header that reads the feature macros. */
#ifndef __SVM_FEATURES_H
#define __SVM_FEATURES_H

#include <bits/features.h>

#endif
