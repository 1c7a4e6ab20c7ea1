/* The limits of binary64, for a type whose name replaces the at sign and suffix the dollar sign. */
#define __@_MANT_DIG__ 53
#define __@_DIG__ 15
#define __@_DECIMAL_DIG__ 17
#define __@_MIN_EXP__ (-1021)
#define __@_MAX_EXP__ 1024
#define __@_MIN_10_EXP__ (-307)
#define __@_MAX_10_EXP__ 308
#define __@_MAX__ 1.7976931348623157e+308$
#define __@_MIN__ 2.2250738585072014e-308$
#define __@_EPSILON__ 2.2204460492503131e-16$
#define __@_DENORM_MIN__ 4.9406564584124654e-324$
#define __@_HAS_DENORM__ 1
#define __@_HAS_INFINITY__ 1
#define __@_HAS_QUIET_NAN__ 1
