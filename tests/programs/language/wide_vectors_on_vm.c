// targets: vm
/* Stored objects for the VM align a vector to 16 bytes at most, and new ones link with them. */
#include <stddef.h>
#include "show.h"

typedef int v8 __attribute__((vector_size(32)));
struct plain { char tag; v8 lanes; };

int main(void) {
    INT(__alignof__(v8)); INT(offsetof(struct plain, lanes)); INT(sizeof(struct plain));
}
