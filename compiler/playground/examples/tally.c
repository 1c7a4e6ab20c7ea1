#include "tally.h"

void tally_add(struct tally *tally, double x) {
    tally->sum += x;
    tally->count++;
}
