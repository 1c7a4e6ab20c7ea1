/* The limits of the x87's 80 bits, for a type whose name replaces the at sign and suffix the dollar sign. */
#define __@_MANT_DIG__ 64
#define __@_DIG__ 18
#define __@_DECIMAL_DIG__ 21
#define __@_MIN_EXP__ (-16381)
#define __@_MAX_EXP__ 16384
#define __@_MIN_10_EXP__ (-4931)
#define __@_MAX_10_EXP__ 4932
#define __@_MAX__ 0xf.fffffffffffffffp+16380$
#define __@_MIN__ 0x1p-16382$
#define __@_EPSILON__ 0x1p-63$
#define __@_DENORM_MIN__ 0x1p-16445$
#define __@_HAS_DENORM__ 1
#define __@_HAS_INFINITY__ 1
#define __@_HAS_QUIET_NAN__ 1
