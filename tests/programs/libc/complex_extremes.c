/* Each complex function at the edges of the range, near its branch points, and at infinities and NaN. */
#include "digest.h"
#include <complex.h>
#include <float.h>
#include <math.h>

static const double parts[] = {0, 0x1p-1074, 1e-300, 1e-160, 1e-9, 0.6, 0.8, 1, 0.785, 3, 25, 360, 710.4, 1400, 1e160, DBL_MAX, INFINITY, NAN};
enum { COUNT = sizeof parts / sizeof *parts };

/* Libraries differ in the last digits, and C leaves some signs open where the argument is not finite. */
static void note_part(double part, int is_sign_fixed) {
    if (isnan(part) || !is_sign_fixed) part = fabs(part);
    if (fabs(part) < 1e-315) part *= 0;
    note("%.4e", part * (1 - 1e-7));
}

static void try_function(const char *name, double complex function(double complex)) {
    for (int i = 0; i < 2 * COUNT; i++) {
        for (int j = 0; j < 2 * COUNT; j++) {
            double x = i % 2 ? -parts[i / 2] : parts[i / 2], y = j % 2 ? -parts[j / 2] : parts[j / 2];
            double complex result = function(CMPLX(x, y));
            int is_plain = !isnan(x) && !isnan(y) && !isnan(creal(result)) && !isnan(cimag(result)) && !(isinf(x) && isinf(y));
#ifdef SHOW
            printf("%s(%g, %g)\n", name, x, y);
#endif
            note_part(creal(result), is_plain);
            note_part(cimag(result), is_plain);
        }
    }
    report(name);
}

#define TRY(function) try_function(#function, function)

int main(void) {
    TRY(cexp), TRY(clog), TRY(csqrt), TRY(cproj);
    TRY(csin), TRY(ccos), TRY(ctan), TRY(csinh), TRY(ccosh), TRY(ctanh);
    TRY(casin), TRY(cacos), TRY(catan), TRY(casinh), TRY(cacosh), TRY(catanh);
}
