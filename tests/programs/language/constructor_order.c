// Constructors of one priority run in the order of their definitions, and destructors in the reverse.
#include <stdio.h>

static void second(void), undo_second(void);

__attribute__((constructor)) static void first(void) { puts("first"); }
__attribute__((constructor)) static void second(void) { puts("second"); }
__attribute__((destructor)) static void undo_first(void) { puts("undo first"); }
__attribute__((destructor)) static void undo_second(void) { puts("undo second"); }

int main(void) { puts("main"); }
