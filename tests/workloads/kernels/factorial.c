/* Multiplies and squares long numbers in base one billion.
 * usage: factorial [scale] */
#include "../drivers/common.h"

enum { BASE = 1000000000, MOST_DIGITS = 2000 };

typedef struct {
    int length;
    uint32_t digits[MOST_DIGITS];
} Number;

static void scale_by(Number *number, uint32_t factor)
{
    uint64_t carry = 0;
    for (int i = 0; i < number->length; i++) {
        carry += (uint64_t)number->digits[i] * factor;
        number->digits[i] = carry % BASE;
        carry /= BASE;
    }
    if (carry)
        number->digits[number->length++] = carry;
}

static void square(Number *product, const Number *number)
{
    product->length = 2 * number->length;
    memset(product->digits, 0, sizeof product->digits);
    for (int i = 0; i < number->length; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < number->length; j++) {
            carry += product->digits[i + j] + (uint64_t)number->digits[i] * number->digits[j];
            product->digits[i + j] = carry % BASE;
            carry /= BASE;
        }
        product->digits[i + number->length] = carry;
    }
}

int main(int argc, char **argv)
{
    static Number number, product;
    uint32_t sum = 0;
    for (int round = 0; round < 3 * scale_argument(argc, argv); round++) {
        number.length = number.digits[0] = 1;
        for (int factor = 2; factor <= 2000 + round % 50; factor++)
            scale_by(&number, factor);
        square(&product, &number);
        sum += product.digits[number.length];
    }
    printf("factorial %" PRIu32 "\n", sum);
}
