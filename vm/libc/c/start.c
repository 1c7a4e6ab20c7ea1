/* Where a program begins. Every program compiles this file, so it includes no header. */

char **__svm_arguments(void), **__svm_environment(void);
void __svm_construct(int, char **, char **), exit(int);
int main(int, char **, char **);

void _start(void) {
    char **arguments = __svm_arguments(), **environment = __svm_environment();
    int count = 0;
    while (arguments[count]) count++;
    __svm_construct(count, arguments, environment);
    exit(main(count, arguments, environment));
}
