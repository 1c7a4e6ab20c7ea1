/* The floating-point environment (C17 7.6). The VM rounds to nearest and keeps no exception flags. */
#ifndef __SVM_FENV_H
#define __SVM_FENV_H

typedef unsigned fexcept_t;
typedef struct {
    int __rounding;
} fenv_t;

#define FE_ALL_EXCEPT 0
#define FE_TONEAREST 0
#define FE_DFL_ENV ((const fenv_t *)-1)

int feclearexcept(int), feraiseexcept(int), fetestexcept(int);
int fegetexceptflag(fexcept_t *, int), fesetexceptflag(const fexcept_t *, int);
int fegetround(void), fesetround(int);
int fegetenv(fenv_t *), feholdexcept(fenv_t *), fesetenv(const fenv_t *), feupdateenv(const fenv_t *);

#endif
