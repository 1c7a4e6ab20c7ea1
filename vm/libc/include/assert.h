/* Diagnostics (C17 7.2). Each inclusion looks at NDEBUG anew. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif

#include <bits/features.h>
#if defined __SVM_C11 && __STDC_VERSION__ < 202311L && !defined static_assert
#define static_assert _Static_assert
#endif

void __assert_fail(const char *, const char *, unsigned, const char *) __attribute__((__noreturn__));
