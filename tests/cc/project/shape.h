struct point { double x, y; };

double distance(struct point from, struct point to);
