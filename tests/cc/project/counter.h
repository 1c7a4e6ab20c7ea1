#define EXPORTED __attribute__((visibility("default")))

EXPORTED extern int counter_total;
EXPORTED extern _Thread_local int counter_calls;
EXPORTED int counter_add(int amount);
EXPORTED int (*counter_adder(void))(int);
