/* The limits of binary128, for a type whose name replaces the at sign and suffix the dollar sign. */
#define __@_MANT_DIG__ 113
#define __@_DIG__ 33
#define __@_DECIMAL_DIG__ 36
#define __@_MIN_EXP__ (-16381)
#define __@_MAX_EXP__ 16384
#define __@_MIN_10_EXP__ (-4931)
#define __@_MAX_10_EXP__ 4932
#define __@_MAX__ 0x1.ffffffffffffffffffffffffffffp+16383$
#define __@_MIN__ 0x1p-16382$
#define __@_EPSILON__ 0x1p-112$
#define __@_DENORM_MIN__ 0x1p-16494$
#define __@_HAS_DENORM__ 1
#define __@_HAS_INFINITY__ 1
#define __@_HAS_QUIET_NAN__ 1
