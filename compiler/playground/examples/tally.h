struct tally {
    double sum;
    int count;
};

void tally_add(struct tally *tally, double x);
