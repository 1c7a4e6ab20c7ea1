/* Where a program begins. Every program compiles this file, so it includes no header. */

char **__svm_arguments(void), **__svm_environment(void);
void __svm_init(void), exit(int);
int main(int, char **, char **);

void _start(void) {
    char **arguments = __svm_arguments();
    int count = 0;
    while (arguments[count]) count++;
    __svm_init();
    exit(main(count, arguments, __svm_environment()));
}
