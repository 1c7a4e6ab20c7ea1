// Calls through a member that was never set.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct task { const char *name; void (*done)(void); };

int main(void) {
    struct task *task = malloc(sizeof *task);
    task->name = "wash";
    task->done(); // FAULT: uninitialized
    free(task);
}
