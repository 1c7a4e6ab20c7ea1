// flags: -fms-extensions
#include <stddef.h>
#include "show.h"

typedef struct { int x, y; } position;
typedef union { char low; long all; } bits;
struct identity { int serial; };
struct sprite { position; struct identity; const bits; struct depth { short layer; }; };

int main(void) {
    struct sprite ship = {.y = 2, .serial = 3, .all = 0x105, 4};
    INT(sizeof ship); INT(offsetof(struct sprite, layer)); INT(sizeof(struct depth));
    INT(ship.x); INT(ship.y); INT(ship.serial); INT(ship.low); INT(ship.layer);
}
