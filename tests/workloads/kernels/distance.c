/* Edit distances by dynamic programming, and a substring search.
 * usage: distance [scale] */
#include "../drivers/common.h"

enum { LENGTH = 600, TEXT = 40000 };

static int least(int a, int b) { return a < b ? a : b; }

static int edit_distance(const char *a, const char *b, int n, int *row)
{
    for (int j = 0; j <= n; j++)
        row[j] = j;
    for (int i = 1; i <= n; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= n; j++) {
            int replaced = diagonal + (a[i - 1] != b[j - 1]);
            diagonal = row[j];
            row[j] = least(replaced, 1 + least(row[j], row[j - 1]));
        }
    }
    return row[n];
}

static int occurrences(const char *text, int size, const char *word, int length)
{
    int count = 0;
    for (int at = 0; at + length <= size; at++) {
        int same = 0;
        while (same < length && text[at + same] == word[same])
            same++;
        count += same == length;
    }
    return count;
}

int main(int argc, char **argv)
{
    char *text = allocate(TEXT);
    int *row = allocate((LENGTH + 1) * sizeof *row);
    uint32_t hash = 0;
    fill_text(text, TEXT, 29);
    for (int round = 0; round < 15 * scale_argument(argc, argv); round++) {
        const char *piece = text + round * 37 % (TEXT - 2 * LENGTH);
        hash = hash * 31 + edit_distance(piece, piece + LENGTH, LENGTH, row);
        hash = hash * 31 + occurrences(text, TEXT, piece, 3 + round % 3);
    }
    printf("distance %08" PRIx32 "\n", hash);
}
