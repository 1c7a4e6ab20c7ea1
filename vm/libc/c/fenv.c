/* The floating-point environment, which has one rounding direction and no exception flags. */
#include <fenv.h>

int feclearexcept(int exceptions) { return exceptions != 0; }
int feraiseexcept(int exceptions) { return exceptions != 0; }
int fetestexcept(int exceptions) { return exceptions & FE_ALL_EXCEPT; }
int fegetexceptflag(fexcept_t *flags, int exceptions) { return *flags = 0, exceptions != 0; }
int fesetexceptflag(const fexcept_t *flags, int exceptions) { return (void)flags, exceptions != 0; }
int fegetround(void) { return FE_TONEAREST; }
int fesetround(int direction) { return direction != FE_TONEAREST; }
int fegetenv(fenv_t *environment) { return environment->__rounding = FE_TONEAREST, 0; }
int feholdexcept(fenv_t *environment) { return fegetenv(environment); }
int fesetenv(const fenv_t *environment) { return environment != FE_DFL_ENV && fesetround(environment->__rounding); }
int feupdateenv(const fenv_t *environment) { return fesetenv(environment); }
