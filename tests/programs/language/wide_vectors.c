// targets: x86_64 riscv64
/* A vector lies at a multiple of its size, although `_Alignof` says no more than 16. */
#include <stddef.h>
#include <stdint.h>
#include "show.h"

typedef int v8 __attribute__((vector_size(32)));
typedef int v32 __attribute__((vector_size(128)));
typedef int loose __attribute__((vector_size(32), aligned(4)));
struct plain { char tag; v8 lanes; };
struct wider { char tag; v32 lanes[2]; };
struct asked { char tag; v8 lanes; _Alignas(4) int more; };
struct lowered { char tag; loose lanes; };
char before = 1;
v32 global = {1};

static int offset_in(volatile uintptr_t address, int size) { return address % size; }

int main(void) {
    INT(_Alignof(v8)); INT(__alignof__(v8)); INT(_Alignof(struct plain)); INT(__alignof__(struct plain));
    INT(_Alignof(struct asked)); INT(offsetof(struct plain, lanes)); INT(sizeof(struct wider));
    INT(sizeof(struct lowered));
    _Alignas(16) v8 local;
    INT(offset_in((uintptr_t)&global, 128)); INT(offset_in((uintptr_t)&local, 16));
}
