/* The state of a conversion between UTF-8 and wide characters. */
#ifndef __SVM_BITS_MBSTATE_H
#define __SVM_BITS_MBSTATE_H

typedef struct {
    unsigned __value;
    unsigned char __missing, __length;
    unsigned short __surrogate;
} mbstate_t;

#endif
