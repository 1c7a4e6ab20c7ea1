/* The limits of binary32, for a type whose name replaces the at sign and suffix the dollar sign. */
#define __@_MANT_DIG__ 24
#define __@_DIG__ 6
#define __@_DECIMAL_DIG__ 9
#define __@_MIN_EXP__ (-125)
#define __@_MAX_EXP__ 128
#define __@_MIN_10_EXP__ (-37)
#define __@_MAX_10_EXP__ 38
#define __@_MAX__ 3.40282347e+38$
#define __@_MIN__ 1.17549435e-38$
#define __@_EPSILON__ 1.19209290e-7$
#define __@_DENORM_MIN__ 1.40129846e-45$
#define __@_HAS_DENORM__ 1
#define __@_HAS_INFINITY__ 1
#define __@_HAS_QUIET_NAN__ 1
