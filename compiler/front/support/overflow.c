/* __builtin_add_overflow and its kin, for operands whose exact result no integer type holds. */

typedef unsigned __int128 Whole;

/* Whether `left op right` lies outside the type of `bits` bits. It works on signs and magnitudes. */
_Bool __svc_overflow_check(int op, Whole left, int left_is_signed, Whole right, int right_is_signed, int bits,
                           int is_signed) {
    int left_is_negative = left_is_signed && left >> 127, right_is_negative = right_is_signed && right >> 127;
    if (left_is_negative) left = -left;
    if (right_is_negative) right = -right;
    if (op == '-') right_is_negative = !right_is_negative;
    Whole result;
    int is_negative = left_is_negative;
    if (op == '*') {
        result = left * right;
        is_negative ^= right_is_negative;
        if (left != 0 && result / left != right) return 1;
    } else if (left_is_negative == right_is_negative) {
        result = left + right;
        if (result < left) return 1;
    } else {
        result = left >= right ? left - right : right - left;
        is_negative ^= left < right;
    }
    Whole largest = ~(Whole)0 >> (128 - bits + is_signed);
    if (!is_negative) return result > largest;
    return result > (is_signed ? largest + 1 : 0);
}
