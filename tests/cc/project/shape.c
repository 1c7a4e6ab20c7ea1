/* The static library. */
#include "shape.h"

#include <math.h>

double distance(struct point from, struct point to) { return hypot(to.x - from.x, to.y - from.y); }
