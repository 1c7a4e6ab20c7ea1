/* Corners of the library where a near miss would go unnoticed. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHOW(expression) (errno = 0, show(#expression, (expression)))

static void show(const char *expression, double value) { printf("%s = %g, errno %d\n", expression, value, errno); }

static void paths_that_ask_for_a_folder(void) {
    close(creat("plain", 0644));
    SHOW(open("plain/", O_RDONLY));
    SHOW(access("plain/.", F_OK));
    SHOW(unlink("plain/"));
    SHOW(mkdir("folder/", 0755));
    SHOW(access("folder/", F_OK) + access("folder/.", F_OK) + access("./", F_OK));
    SHOW(rmdir("folder/."));
    SHOW(rename("folder/", "moved/"));
    SHOW(rename("folder", "moved"));
    SHOW(rmdir("moved/"));
    mkdir("again", 0755);
    printf("remove = %d\n", remove("again//"));
    SHOW(rmdir("plain/"));
    SHOW(remove("plain/"));
}

static void streams_on_descriptors(void) {
    int reads = open("plain", O_RDONLY), writes = open("plain", O_WRONLY);
    SHOW(fdopen(reads, "w") != NULL);
    SHOW(fdopen(writes, "r+") != NULL);
    SHOW(fclose(fdopen(reads, "r")) + fclose(fdopen(writes, "w")));
    SHOW(unlink("plain"));
}

static void numbers(void) {
    volatile double one = 1, unknown = NAN, largest = 0x1.fffffffffffffp1023;
    SHOW(strtod("0xffffffffffffffffffffffffffp99999", NULL));
    SHOW(strtod("0x1.fffffffffffff8p1023", NULL));
    SHOW(strtod("0x1.fffffffffffff7p1023", NULL));
    SHOW(strtof("-0x1p128", NULL));
    SHOW(strtod("0x1p-99999", NULL));
    SHOW(isnan(nextafter(one, unknown)) && isnan(nexttowardf(one, unknown)));
    SHOW(nextafter(largest, INFINITY));
}

static void text(void) {
    char *volatile constant = "read-only";
    char *rest = constant;
    puts(strsep(&rest, ","));
    int number = 0;
    SHOW(sscanf("1 234", "%'*d %'d", &number));
    SHOW(number);
    errno = ENOENT;
    printf("[%8.4m]\n");
}

int main(void) {
    paths_that_ask_for_a_folder();
    streams_on_descriptors();
    numbers();
    text();
}
