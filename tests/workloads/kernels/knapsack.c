/* Fills a knapsack, and counts ways to make change, by dynamic programming.
 * usage: knapsack [scale] */
#include "../drivers/common.h"

enum { ITEMS = 100, CAPACITY = 2000, MODULUS = 1000000007 };

static int best[ITEMS + 1][CAPACITY + 1], ways[CAPACITY + 1];
static struct {
    int weight, value;
} items[ITEMS];

static int larger(int a, int b)
{
    return a > b ? a : b;
}

int main(int argc, char **argv)
{
    uint32_t seed = 11, total = 0;
    for (int round = 0; round < 25 * scale_argument(argc, argv); round++) {
        for (int i = 0; i < ITEMS; i++) {
            items[i].weight = 1 + next_random(&seed) % 90;
            items[i].value = next_random(&seed) % 500;
        }
        for (int i = 1; i <= ITEMS; i++)
            for (int room = 0; room <= CAPACITY; room++) {
                best[i][room] = best[i - 1][room];
                if (items[i - 1].weight <= room)
                    best[i][room] = larger(best[i][room], best[i - 1][room - items[i - 1].weight] + items[i - 1].value);
            }
        memset(ways, 0, sizeof ways);
        ways[0] = 1;
        for (int i = 0; i < ITEMS; i++)
            for (int sum = items[i].weight; sum <= CAPACITY; sum++)
                ways[sum] = (ways[sum] + ways[sum - items[i].weight]) % MODULUS;
        total += best[ITEMS][CAPACITY] + ways[CAPACITY];
    }
    printf("knapsack %" PRIu32 "\n", total);
}
