CFLAGS = -O2 -g -Wall -Wextra -Werror -MMD -MP

program: main.o libshape.a libcounter.so
	$(CC) -pthread -o $@ main.o -L. -lshape -lcounter -lm -Wl,-rpath,'$$ORIGIN'

libshape.a: shape.o
	$(AR) rcs $@ $^

counter.o: CFLAGS += -fPIC -fvisibility=hidden
libcounter.so: counter.o
	$(CC) -shared -Wl,-soname,$@ -o $@ $^

-include *.d
