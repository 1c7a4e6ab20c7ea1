/* Conversions among the encodings of Unicode, ASCII and Latin-1. */
#ifndef __SVM_ICONV_H
#define __SVM_ICONV_H

#define __need_size_t
#include <stddef.h>

typedef void *iconv_t;

iconv_t iconv_open(const char *, const char *);
size_t iconv(iconv_t, char **__restrict, size_t *__restrict, char **__restrict, size_t *__restrict);
int iconv_close(iconv_t);

#endif
