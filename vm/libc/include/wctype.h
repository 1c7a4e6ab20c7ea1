/* Wide character classification (C17 7.30). In the "C" locale only ASCII has classes, and in "C.UTF-8" all of Unicode. */
#ifndef __SVM_WCTYPE_H
#define __SVM_WCTYPE_H

#define __need_wint_t
#include <stddef.h>

typedef unsigned long wctype_t;
typedef unsigned long wctrans_t;

#define WEOF 0xffffffffU

int iswalnum(wint_t), iswalpha(wint_t), iswblank(wint_t), iswcntrl(wint_t), iswdigit(wint_t), iswgraph(wint_t);
int iswlower(wint_t), iswprint(wint_t), iswpunct(wint_t), iswspace(wint_t), iswupper(wint_t), iswxdigit(wint_t);
wint_t towlower(wint_t), towupper(wint_t);
wctype_t wctype(const char *);
int iswctype(wint_t, wctype_t);
wctrans_t wctrans(const char *);
wint_t towctrans(wint_t, wctrans_t);

#include <bits/features.h>

#ifdef __SVM_POSIX
#include <bits/locale_type.h>
int iswalnum_l(wint_t, locale_t), iswalpha_l(wint_t, locale_t), iswblank_l(wint_t, locale_t), iswcntrl_l(wint_t, locale_t);
int iswdigit_l(wint_t, locale_t), iswgraph_l(wint_t, locale_t), iswlower_l(wint_t, locale_t), iswprint_l(wint_t, locale_t);
int iswpunct_l(wint_t, locale_t), iswspace_l(wint_t, locale_t), iswupper_l(wint_t, locale_t), iswxdigit_l(wint_t, locale_t);
wint_t towlower_l(wint_t, locale_t), towupper_l(wint_t, locale_t), towctrans_l(wint_t, wctrans_t, locale_t);
wctype_t wctype_l(const char *, locale_t);
wctrans_t wctrans_l(const char *, locale_t);
int iswctype_l(wint_t, wctype_t, locale_t);
#endif

#endif
