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

#endif
