/* Groups points by k-means, with small structs passed by value.
 * usage: clusters [scale] */
#include "../drivers/common.h"
#include <math.h>

enum { POINTS = 5000, CENTRES = 12 };

typedef struct {
    float x, y, z;
} Vector;

static Vector points[POINTS], centres[CENTRES];

static Vector plus(Vector a, Vector b)
{
    return (Vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static Vector times(Vector a, float factor)
{
    return (Vector){a.x * factor, a.y * factor, a.z * factor};
}

static float length(Vector a)
{
    return sqrtf(a.x * a.x + a.y * a.y + a.z * a.z);
}

static double regroup(void)
{
    Vector sums[CENTRES] = {{0}};
    int counts[CENTRES] = {0};
    double spread = 0;
    for (int i = 0; i < POINTS; i++) {
        int nearest = 0;
        float least = INFINITY;
        for (int centre = 0; centre < CENTRES; centre++) {
            float distance = length(plus(points[i], times(centres[centre], -1)));
            if (distance < least)
                least = distance, nearest = centre;
        }
        sums[nearest] = plus(sums[nearest], points[i]);
        counts[nearest]++;
        spread += floor(fmax(least, 1));
    }
    for (int centre = 0; centre < CENTRES; centre++)
        centres[centre] = times(sums[centre], 1.0f / fmaxf(counts[centre], 1));
    return spread;
}

int main(int argc, char **argv)
{
    uint32_t seed = 19;
    double spread = 0;
    for (int i = 0; i < POINTS; i++) {
        uint32_t bits = next_random(&seed);
        points[i] = (Vector){bits & 255, bits >> 8 & 255, bits >> 16 & 255};
    }
    memcpy(centres, points, sizeof centres);
    for (int round = 0; round < 50 * scale_argument(argc, argv); round++)
        spread += regroup();
    printf("clusters %.0f\n", spread);
}
