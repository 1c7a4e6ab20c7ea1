// A variable of each kind, for gdb to print at each line that says STOP.
#include <stdbool.h>
#include <stdint.h>

typedef struct node { struct node *next; uint16_t weights[3]; } node_t;
enum colour { RED, GREEN = 5, BLUE = -1 };
struct flags { unsigned low : 3; int signed_bits : 7; enum colour tint : 4; bool set : 1; };
union number { int32_t whole; float real; struct { char first, second; }; };
typedef int pair __attribute__((vector_size(8)));

const volatile double ratio = 0.25;
static char names[2][6] = {"left", "right"};
_Thread_local long per_thread = 77;
node_t last = {0, {1, 2, 3}};
volatile int sink;

__attribute__((noinline)) static void keep(int value) { sink = value + names[value & 1][0]; }

static inline int scaled(int amount, const int factor) {
    int product = amount * factor;
    keep(product); // STOP
    return product + sink;
}

__attribute__((noinline)) long visit(int count, char letter, node_t copy, double weight, int (*hook)(int, int)) {
    static unsigned calls = 40;
    struct flags flags = {5, -9, BLUE, true};
    union number number = {.real = 1.5f};
    enum colour colour = GREEN;
    _Complex float turn = 2.0i + 1;
    long double precise = weight / 8;
    unsigned __int128 huge = (unsigned __int128)count << 70;
    pair lanes = {count, 4};
    int grid[count][count + 1];
    long total = 0;
    calls++;
    for (int row = 0; row < count; row++)
        for (int column = 0; column <= count; column++) grid[row][column] = 10 * row + column;
    keep(0); // STOP
    for (int row = 0; row < count; row++) {
        int *line = grid[row], letter = 1000 + row;
        short total_here = line[1] + copy.weights[row];
        total += scaled(total_here, letter);
        keep(total_here); // STOP
    }
    keep(letter); // STOP
    return total + flags.low + number.first + colour + turn + precise + huge + lanes[1] + calls + !hook;
}

int main(int count, char **args) { return visit(count + 1, 'q', last, ratio, 0) == 0; }
