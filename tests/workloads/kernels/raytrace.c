/* Traces rays among mirrored spheres, with sqrt, sin, cos and pow.
 * usage: raytrace [scale] */
#include "../drivers/common.h"
#include <math.h>

enum { SIDE = 120, SPHERES = 12 };

typedef struct {
    double x, y, z;
} Vector;

static Vector centres[SPHERES];

static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static Vector along(Vector from, Vector way, double t)
{
    return (Vector){from.x + t * way.x, from.y + t * way.y, from.z + t * way.z};
}

static Vector unit(Vector v) { return along((Vector){0, 0, 0}, v, 1 / sqrt(dot(v, v))); }

static double trace(Vector from, Vector way, int bounces)
{
    double nearest = 1e9;
    int hit = -1;
    for (int i = 0; i < SPHERES; i++) {
        Vector to = along(centres[i], from, -1);
        double middle = dot(to, way), inside = 1 - dot(to, to) + middle * middle;
        if (inside > 0 && middle - sqrt(inside) > 1e-6 && middle - sqrt(inside) < nearest) {
            nearest = middle - sqrt(inside);
            hit = i;
        }
    }
    if (hit < 0 || bounces == 0)
        return 0.5 + 0.25 * (sin(9 * way.x) + cos(7 * way.y));
    Vector point = along(from, way, nearest), normal = along(point, centres[hit], -1);
    Vector mirrored = along(way, normal, -2 * dot(way, normal));
    return 0.3 * pow(fabs(mirrored.y), 8) + 0.7 * trace(point, mirrored, bounces - 1);
}

int main(int argc, char **argv)
{
    double light = 0;
    for (int frame = 0; frame < 9 * scale_argument(argc, argv); frame++) {
        for (int i = 0; i < SPHERES; i++)
            centres[i] = (Vector){3 * cos(i + 0.1 * frame), 3 * sin(2.0 * i), 7 + i % 4};
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                Vector way = unit((Vector){x - SIDE / 2, y - SIDE / 2, SIDE});
                light += trace((Vector){0, 0, 0}, way, 3);
            }
    }
    printf("raytrace %.0f\n", light);
}
