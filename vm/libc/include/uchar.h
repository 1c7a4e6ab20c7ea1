/* Unicode utilities (C17 7.28). */
#ifndef __SVM_UCHAR_H
#define __SVM_UCHAR_H

#define __need_size_t
#include <stddef.h>

#include <bits/mbstate.h>

typedef unsigned short char16_t;
typedef unsigned char32_t;

size_t mbrtoc16(char16_t *__restrict, const char *__restrict, size_t, mbstate_t *__restrict);
size_t mbrtoc32(char32_t *__restrict, const char *__restrict, size_t, mbstate_t *__restrict);
size_t c16rtomb(char *__restrict, char16_t, mbstate_t *__restrict);
size_t c32rtomb(char *__restrict, char32_t, mbstate_t *__restrict);

#endif
