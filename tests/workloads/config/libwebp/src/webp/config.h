/* What libwebp's configure script finds. Without this, it takes <arm_neon.h> for granted on AArch64. */
#define HAVE_BUILTIN_BSWAP16 1
#define HAVE_BUILTIN_BSWAP32 1
#define HAVE_BUILTIN_BSWAP64 1
#define WEBP_NEAR_LOSSLESS 1
#ifdef __SSE2__
#define WEBP_HAVE_SSE2 1
#endif
