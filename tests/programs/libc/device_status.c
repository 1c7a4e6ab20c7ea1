/* The devices that need no grant can be examined as well as opened. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
    struct stat status = {0};
    int result = stat("/dev/null", &status);
    printf("%d %d\n", result, S_ISCHR(status.st_mode));
    printf("%d\n", access("/dev/null", R_OK | W_OK));
}
