// targets: vm x86_64
/* UTF-8 conversions, wide formats, and real and complex functions. */
#include <complex.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <uchar.h>
#include <wchar.h>

static void wide(void) {
    const char *text = "a\303\251\355\225\234\360\237\230\200";
    wchar_t units[32], copy[32], *end;
    char bytes[32];
    mbstate_t state = {0};
    char16_t half;
    int number;
    printf("%zu\n", mbstowcs(units, text, 32));
    printf("%x [%ls] [%.4ls] [%5lc]\n", (unsigned)units[3], units, units, (wint_t)units[1]);
    printf("%zu %zu %d\n", wcstombs(bytes, units, 5), mbstowcs(NULL, "\300\200", 0), mblen("\355\240\200", 3));
    printf("%ld", (long)mbrtoc16(&half, text + 6, 2, &state));
    printf(" %ld", (long)mbrtoc16(&half, text + 8, 2, &state));
    printf(" %x", half);
    printf(" %ld", (long)mbrtoc16(&half, "", 1, &state));
    printf(" %x\n", half);
    printf("%d", swprintf(copy, 32, L"%6s|%.2ls|%d", text, units, 42));
    printf(" %ls %d\n", copy, swprintf(units, 3, L"long"));
    printf("%d", swscanf(L"\xd55c\xd55cx 17", L"%l[\xd55c]%s %d", copy, bytes, &number));
    printf(" %zu %s %d %g\n", wcslen(copy), bytes, number, wcstod(L" 1.5e2\xd55c", &end));
}

int main(void) {
    double (*const real[])(double) = {sin,  cos,   tan,  asin,  acosh, atanh,  exp,  expm1, log,   log1p, log2,
                                      logb, cbrt,  erfc, lgamma, tgamma, round, rint, ceil,  trunc, sinh};
    double complex (*const complex_functions[])(double complex) = {csqrt, cexp,  clog,  csin,   ccos,   ctan,   csinh, ccosh,
                                                                   ctanh, casin, cacos, catan,  casinh, cacosh, catanh};
    const double reals[] = {0.3, -2.5, 1000};
    const double complex points[] = {CMPLX(0.5, -1.25), CMPLX(-3, 0.0), CMPLX(-3, -0.0), CMPLX(0.0, 2)};
    setlocale(LC_ALL, "C.UTF-8");
    wide();
    for (size_t i = 0; i < sizeof real / sizeof *real; i++) {
        for (size_t j = 0; j < sizeof reals / sizeof *reals; j++) {
            errno = 0;
            double result = real[i](reals[j]);
            printf("%.12g/%d%c", isnan(result) ? NAN : result, errno, j == 2 ? '\n' : ' ');
        }
    }
    for (size_t i = 0; i < sizeof complex_functions / sizeof *complex_functions; i++) {
        for (size_t j = 0; j < sizeof points / sizeof *points; j++) {
            double complex result = complex_functions[i](points[j]);
            printf("%.10g%+.10gi%c", creal(result), cimag(result), j == 3 ? '\n' : ' ');
        }
    }
}
