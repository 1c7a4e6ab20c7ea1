/* The standard streams. A stream lives in the host, and its pointer is its number from one. */

struct __svm_stream *const stdin = (struct __svm_stream *)1;
struct __svm_stream *const stdout = (struct __svm_stream *)2;
struct __svm_stream *const stderr = (struct __svm_stream *)3;
