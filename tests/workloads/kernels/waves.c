/* Sums ripples on a pond, which is mostly sin, exp and sqrt.
 * usage: waves [scale] */
#include "../drivers/common.h"
#include <math.h>

enum { SIDE = 100, SOURCES = 5 };

static double height(double x, double y, double time)
{
    double sum = 0;
    for (int source = 0; source < SOURCES; source++) {
        double dx = x - 17 * source, dy = y - 90 + 13 * source;
        double distance = sqrt(dx * dx + dy * dy);
        sum += sin(0.3 * distance - time) * exp(-0.02 * distance);
    }
    return sum;
}

int main(int argc, char **argv)
{
    double energy = 0;
    for (int frame = 0; frame < 12 * scale_argument(argc, argv); frame++)
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                double here = height(x, y, 0.1 * frame);
                energy += here * here;
            }
    printf("waves %.2f\n", energy);
}
