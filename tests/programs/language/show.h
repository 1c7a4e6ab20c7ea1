/* Prints an expression beside its value. */
#include <stdio.h>

#define INT(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define REAL(...) printf("%s = %.12g\n", #__VA_ARGS__, (double)(__VA_ARGS__))
#define TEXT(...) printf("%s = %s\n", #__VA_ARGS__, (__VA_ARGS__))
#define BYTES(object) show_bytes(#object, &(object), sizeof(object))
#define TYPE(...)                                                                                                  \
    printf("%s is %s\n", #__VA_ARGS__,                                                                             \
           _Generic((__VA_ARGS__), _Bool: "bool", char: "char", signed char: "schar", unsigned char: "uchar",      \
                    short: "short", unsigned short: "ushort", int: "int", unsigned: "uint", long: "long",          \
                    unsigned long: "ulong", long long: "llong", unsigned long long: "ullong", float: "float",      \
                    double: "double", long double: "ldouble", void *: "void *", const void *: "const void *",      \
                    int *: "int *", const int *: "const int *", char *: "char *", const char *: "const char *",    \
                    default: "other"))

static inline void show_bytes(const char *name, const void *object, unsigned long size) {
    printf("%s =", name);
    for (unsigned long i = 0; i < size; i++) printf(" %02x", ((const unsigned char *)object)[i]);
    printf("\n");
}
