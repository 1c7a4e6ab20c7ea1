/* docs/pipeline.md takes this program through the compiler. */
#define WIDTH 50
int result;

void total(int a, int b) {
    int sum = a + b, column = 1 + 2;
    for (int i = 0; i < 50; i++) {
        int m = i * WIDTH + column;
        sum += (a + b) * b ^ m;
    }
    result = sum;
    return;
    result = 0;
}

int main(void) {
    total(1, 2);
    return result % 100;
}
