// targets: x86_64
/* A function with a target of its own is chosen at run time, and nothing else uses its instructions. */
#include <immintrin.h>
#include <stdio.h>

__attribute__((target("avx2"))) static __m256i doubled(__m256i a) { return _mm256_add_epi8(a, a); }

__attribute__((target("avx2"))) static long wide(const unsigned char *bytes) {
    __m256i sums = _mm256_sad_epu8(doubled(_mm256_loadu_si256((const __m256i *)bytes)), _mm256_setzero_si256());
    return sums[0] + sums[1] + sums[2] + _mm256_extract_epi64(sums, 3);
}

static long plain(const unsigned char *bytes) {
    long sum = 0;
    for (int i = 0; i < 32; i++)
        sum += (unsigned char)(2 * bytes[i]);
    return sum;
}

typedef int four __attribute__((vector_size(16)));
static _Atomic four shared;

int main(void) {
    unsigned char bytes[33];
    for (int i = 0; i < 33; i++)
        bytes[i] = i * 7;
    printf("%ld %ld\n", plain(bytes + 1), (__builtin_cpu_supports("avx2") ? wide : plain)(bytes + 1));
    shared = (four){1, 2, 3, 4};
    four copy = shared;
    printf("%d\n", (copy * copy)[3]);
}
