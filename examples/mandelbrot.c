/* Draws the Mandelbrot set. */
#include <complex.h>
#include <stdio.h>

enum { WIDTH = 72, HEIGHT = 21, STEPS = 200 };

static int steps_to_escape(double complex c) {
    double complex z = 0;
    int steps = 0;
    while (steps < STEPS && creal(z) * creal(z) + cimag(z) * cimag(z) <= 4) {
        z = z * z + c;
        steps++;
    }
    return steps;
}

int main(void) {
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++) {
            int steps = steps_to_escape(-2.1 + 2.8 * column / WIDTH + (2.4 * row / (HEIGHT - 1) - 1.2) * I);
            putchar(steps == STEPS ? '#' : "..:-=+*"[steps < 18 ? steps / 3 : 6]);
        }
        putchar('\n');
    }
}
