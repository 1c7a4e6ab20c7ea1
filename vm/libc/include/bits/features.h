/* Which names a program has asked for. Under -std=cNN the headers of C declare only what that standard does, unless a
   macro such as _POSIX_C_SOURCE asks for more. Each inclusion looks at those macros anew. */

#if !defined __STRICT_ANSI__ || defined _GNU_SOURCE || defined _DEFAULT_SOURCE || defined _BSD_SOURCE
#define __SVM_MISC 1
#endif

#if defined __SVM_MISC || defined _XOPEN_SOURCE
#define __SVM_XOPEN 1
#endif

#if defined __SVM_XOPEN || defined _POSIX_C_SOURCE || defined _POSIX_SOURCE
#define __SVM_POSIX 1
#endif

#if defined __SVM_POSIX || (defined __STDC_VERSION__ && __STDC_VERSION__ > 201710L) || defined _ISOC2X_SOURCE
#define __SVM_C23_OR_POSIX 1
#endif

#if defined __SVM_C23_OR_POSIX || (defined __STDC_VERSION__ && __STDC_VERSION__ >= 201112L) || defined _ISOC11_SOURCE
#define __SVM_C11 1
#endif

#if defined __SVM_C11 || (defined __STDC_VERSION__ && __STDC_VERSION__ >= 199901L) || defined _ISOC99_SOURCE
#define __SVM_C99 1
#endif
