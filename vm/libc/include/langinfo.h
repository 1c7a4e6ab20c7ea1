/* The words and formats of the locale. */
#ifndef __SVM_LANGINFO_H
#define __SVM_LANGINFO_H

typedef int nl_item;

#define CODESET 0
#define RADIXCHAR 1
#define THOUSEP 2
#define D_T_FMT 3
#define D_FMT 4
#define T_FMT 5
#define T_FMT_AMPM 6
#define AM_STR 7
#define PM_STR 8
#define YESEXPR 9
#define NOEXPR 10
#define CRNCYSTR 11
#define DAY_1 12
#define DAY_2 13
#define DAY_3 14
#define DAY_4 15
#define DAY_5 16
#define DAY_6 17
#define DAY_7 18
#define ABDAY_1 19
#define ABDAY_2 20
#define ABDAY_3 21
#define ABDAY_4 22
#define ABDAY_5 23
#define ABDAY_6 24
#define ABDAY_7 25
#define MON_1 26
#define MON_2 27
#define MON_3 28
#define MON_4 29
#define MON_5 30
#define MON_6 31
#define MON_7 32
#define MON_8 33
#define MON_9 34
#define MON_10 35
#define MON_11 36
#define MON_12 37
#define ABMON_1 38
#define ABMON_2 39
#define ABMON_3 40
#define ABMON_4 41
#define ABMON_5 42
#define ABMON_6 43
#define ABMON_7 44
#define ABMON_8 45
#define ABMON_9 46
#define ABMON_10 47
#define ABMON_11 48
#define ABMON_12 49
#define ERA 50
#define ERA_D_FMT 51
#define ERA_D_T_FMT 52
#define ERA_T_FMT 53
#define ALT_DIGITS 54

char *nl_langinfo(nl_item);

#include <bits/features.h>

#ifdef __SVM_POSIX
#include <bits/locale_type.h>
char *nl_langinfo_l(nl_item, locale_t);
#endif

#endif
