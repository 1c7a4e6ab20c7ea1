/* What each thread has its own copy of. The VM swaps it when it switches threads. */
#include <bits/own.h>

struct __svm_own __svm_own;
