/* Counts the ways to place queens, by backtracking.
 * usage: queens [scale] */
#include "../drivers/common.h"

enum { MOST = 16 };

typedef struct {
    int size;
    char column[MOST], rising[2 * MOST], falling[2 * MOST];
} Board;

static void mark(Board *board, int row, int column, char taken)
{
    board->column[column] = board->rising[row + column] = taken;
    board->falling[row - column + board->size] = taken;
}

static uint32_t place(Board *board, int row)
{
    if (row == board->size)
        return 1;
    uint32_t ways = 0;
    for (int column = 0; column < board->size; column++) {
        if (board->column[column] || board->rising[row + column] ||
            board->falling[row - column + board->size])
            continue;
        mark(board, row, column, 1);
        ways += place(board, row + 1);
        mark(board, row, column, 0);
    }
    return ways;
}

int main(int argc, char **argv)
{
    uint32_t ways = 0;
    for (int round = 0; round < scale_argument(argc, argv); round++) {
        Board board = {.size = 11 - round % 2};
        ways += place(&board, 0);
    }
    printf("queens %" PRIu32 "\n", ways);
}
