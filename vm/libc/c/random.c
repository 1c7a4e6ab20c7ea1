/* Pseudo-random numbers. Each generator gives the sequence that glibc's does. */

/* An additive lagged Fibonacci generator, seeded by the "minimal standard" one. */
enum { LAG = 31, SHORT_LAG = 3, WARM_UP = 10 * LAG };
static unsigned history[LAG];
static int oldest, seeded;

static int advance(void) {
    unsigned sum = history[(oldest + SHORT_LAG) % LAG] += history[oldest];
    oldest = (oldest + 1) % LAG;
    return (int)(sum >> 1);
}

static void seed_history(unsigned seed) {
    long word = (int)(seed ? seed : 1);
    for (int i = 0; i < LAG; i++) {
        history[i] = (unsigned)word;
        word = word * 16807 % 2147483647;
        if (word < 0) word += 2147483647;
    }
    oldest = 0;
    seeded = 1;
    for (int i = 0; i < WARM_UP; i++) advance();
}

static int next(void) {
    if (!seeded) seed_history(1);
    return advance();
}

void srand(unsigned seed) { seed_history(seed); }
void srandom(unsigned seed) { seed_history(seed); }
int rand(void) { return next(); }
long random(void) { return next(); }

static unsigned draw_bits(unsigned *state, int count) {
    *state = *state * 1103515245 + 12345;
    return *state >> 16 & ((1u << count) - 1);
}

int rand_r(unsigned *state) {
    unsigned high = draw_bits(state, 11), middle = draw_bits(state, 10), low = draw_bits(state, 10);
    return (int)(high << 20 | middle << 10 | low);
}

static unsigned long state48;

static unsigned long after48(unsigned long state) { return (state * 0x5deece66d + 11) & 0xffffffffffff; }
static unsigned long advance48(void) { return state48 = after48(state48); }

static unsigned long advance_parts(unsigned short parts[3]) {
    unsigned long state = after48((unsigned long)parts[2] << 32 | (unsigned long)parts[1] << 16 | parts[0]);
    for (int i = 0; i < 3; i++) parts[i] = (unsigned short)(state >> 16 * i);
    return state;
}

void srand48(long seed) { state48 = (unsigned long)(unsigned)seed << 16 | 0x330e; }
long lrand48(void) { return (long)(advance48() >> 17); }
double drand48(void) { return (double)advance48() * 0x1p-48; }
long mrand48(void) { return (int)(advance48() >> 16); }
long nrand48(unsigned short parts[3]) { return (long)(advance_parts(parts) >> 17); }
long jrand48(unsigned short parts[3]) { return (int)(advance_parts(parts) >> 16); }
double erand48(unsigned short parts[3]) { return (double)advance_parts(parts) * 0x1p-48; }
