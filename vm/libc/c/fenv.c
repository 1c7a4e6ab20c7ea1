/* The floating-point environment, which has one rounding direction and no exception flags. */
#include <fenv.h>

void __svm_note(const char *);

static void note_missing_flags(void) { __svm_note("the VM keeps no floating-point exception flags"); }

/* Only the empty set of exceptions can be acted on. */
static int act_on(int exceptions) {
    if (exceptions != 0) note_missing_flags();
    return exceptions != 0;
}

int feclearexcept(int exceptions) { return act_on(exceptions); }
int feraiseexcept(int exceptions) { return act_on(exceptions); }

/* FE_ALL_EXCEPT is the empty set, so a program that asks about any exception would take this for an all-clear. */
int fetestexcept(int exceptions) {
    note_missing_flags();
    return exceptions & FE_ALL_EXCEPT;
}

int fegetexceptflag(fexcept_t *flags, int exceptions) {
    *flags = 0;
    return act_on(exceptions);
}

int fesetexceptflag(const fexcept_t *flags, int exceptions) {
    (void)flags;
    return act_on(exceptions);
}

int fegetround(void) { return FE_TONEAREST; }

int fesetround(int direction) {
    if (direction != FE_TONEAREST) __svm_note("fesetround fails: the VM only rounds to nearest");
    return direction != FE_TONEAREST;
}

int fegetenv(fenv_t *environment) {
    environment->__rounding = FE_TONEAREST;
    return 0;
}

int feholdexcept(fenv_t *environment) { return fegetenv(environment); }
int fesetenv(const fenv_t *environment) { return environment != FE_DFL_ENV && fesetround(environment->__rounding); }
int feupdateenv(const fenv_t *environment) { return fesetenv(environment); }
