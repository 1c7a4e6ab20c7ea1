/* Complex functions of float and long double, through those of double. */
#include <complex.h>

typedef float _Complex F;
typedef long double _Complex L;

float cabsf(F z) { return (float)cabs(z); }
long double cabsl(L z) { return cabs(z); }
float cargf(F z) { return (float)carg(z); }
long double cargl(L z) { return carg(z); }
float cimagf(F z) { return (float)cimag(z); }
long double cimagl(L z) { return cimag(z); }
float crealf(F z) { return (float)creal(z); }
long double creall(L z) { return creal(z); }
F cacosf(F z) { return (F)cacos(z); }
L cacosl(L z) { return cacos(z); }
F cacoshf(F z) { return (F)cacosh(z); }
L cacoshl(L z) { return cacosh(z); }
F casinf(F z) { return (F)casin(z); }
L casinl(L z) { return casin(z); }
F casinhf(F z) { return (F)casinh(z); }
L casinhl(L z) { return casinh(z); }
F catanf(F z) { return (F)catan(z); }
L catanl(L z) { return catan(z); }
F catanhf(F z) { return (F)catanh(z); }
L catanhl(L z) { return catanh(z); }
F ccosf(F z) { return (F)ccos(z); }
L ccosl(L z) { return ccos(z); }
F ccoshf(F z) { return (F)ccosh(z); }
L ccoshl(L z) { return ccosh(z); }
F cexpf(F z) { return (F)cexp(z); }
L cexpl(L z) { return cexp(z); }
F clogf(F z) { return (F)clog(z); }
L clogl(L z) { return clog(z); }
F conjf(F z) { return (F)conj(z); }
L conjl(L z) { return conj(z); }
F cprojf(F z) { return (F)cproj(z); }
L cprojl(L z) { return cproj(z); }
F csinf(F z) { return (F)csin(z); }
L csinl(L z) { return csin(z); }
F csinhf(F z) { return (F)csinh(z); }
L csinhl(L z) { return csinh(z); }
F csqrtf(F z) { return (F)csqrt(z); }
L csqrtl(L z) { return csqrt(z); }
F ctanf(F z) { return (F)ctan(z); }
L ctanl(L z) { return ctan(z); }
F ctanhf(F z) { return (F)ctanh(z); }
L ctanhl(L z) { return ctanh(z); }
F cpowf(F base, F power) { return (F)cpow(base, power); }
L cpowl(L base, L power) { return cpow(base, power); }
