/* Complex arithmetic (C17 7.3). */
#ifndef __SVM_COMPLEX_H
#define __SVM_COMPLEX_H

#include <bits/features.h>

#define complex _Complex
#define _Complex_I (__extension__ 1.0iF)
#define I _Complex_I
#ifdef __SVM_C11
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
#endif

#define __SVM_COMPLEX(T, Z, s) \
    Z cacos##s(Z), casin##s(Z), catan##s(Z), ccos##s(Z), csin##s(Z), ctan##s(Z); \
    Z cacosh##s(Z), casinh##s(Z), catanh##s(Z), ccosh##s(Z), csinh##s(Z), ctanh##s(Z); \
    Z cexp##s(Z), clog##s(Z), cpow##s(Z, Z), csqrt##s(Z), conj##s(Z), cproj##s(Z); \
    T cabs##s(Z), carg##s(Z), cimag##s(Z), creal##s(Z);
__SVM_COMPLEX(double, double _Complex, )
__SVM_COMPLEX(float, float _Complex, f)
__SVM_COMPLEX(long double, long double _Complex, l)
#undef __SVM_COMPLEX

#endif
