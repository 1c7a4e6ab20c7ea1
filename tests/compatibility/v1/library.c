/* Leaves the C library in varied states, and relies on the layouts in the first release's headers. A snapshot was taken
   in each call of `rest`, with "12 words\n" as the input. Nothing is printed before the last of those. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

volatile int stage;

static void rest(void) {
    stage++;
    for (volatile int i = 0; i < 2000; i++) {}
}

static struct {
    sigjmp_buf back;
    long after_jump;
    struct stat status;
    long after_status;
    sigset_t set;
    int after_set;
} guarded = {.after_jump = 1, .after_status = 2, .after_set = 3};

static void jump_back(int number) { siglongjmp(guarded.back, number); }

int main(void) {
    int number = 0;
    char word[16] = "", line[32] = "", appended[16] = "";
    scanf("%d", &number);
    ungetc('!', stdin);
    char *small[40], *large = malloc(100000), *hole = malloc(50000), *aligned = aligned_alloc(4096, 20000);
    for (int i = 0; i < 40; i++) small[i] = malloc(1 + i * i * 3);
    for (int i = 0; i < 40; i += 3) free(small[i]);
    free(hole);
    strcpy(large + 99990, "large");
    errno = ERANGE;
    rest();
    int kept_errno = errno;

    FILE *pending = tmpfile(), *closed = tmpfile(), *read_back = tmpfile(), *wide = tmpfile(), *gap = tmpfile();
    FILE *null = fopen("/dev/null", "r"), *appending = fdopen(fileno(tmpfile()), "a+");
    fputs("pending", pending);
    fputs("first\nsecond\n", read_back);
    rewind(read_back);
    fgets(line, sizeof line, read_back);
    fputwc(0x20ac, wide);
    fseek(gap, 100, SEEK_SET);
    setvbuf(gap, NULL, _IONBF, 0);
    fgetc(null);
    fputc('x', null);
    fputs("one", appending);
    rewind(appending);
    fclose(closed);
    rest();

    int output = open("/dev/stdout", O_WRONLY);
    close(2);
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGUSR1, jump_back);
    sigfillset(&guarded.set);
    static int jumps;
    sigsetjmp(guarded.back, 1);
    if (jumps++ < 2) raise(SIGUSR1);
    rest();

    scanf("%*c%15s", word);
    printf("%d %s %d %s %d\n", number, word, kept_errno == ERANGE, large + 99990, (int)((unsigned long)aligned % 4096));
    for (int i = 1; i < 40; i += 3) free(small[i]);
    free(large);
    rewind(pending);
    printf("%s ", fgets(line, sizeof line, pending));
    printf("%s", fgets(line, sizeof line, read_back));
    fputc('g', gap);
    fstat(fileno(gap), &guarded.status);
    fputs("two", appending);
    rewind(appending);
    fgets(appended, sizeof appended, appending);
    printf("%ld %d %d %ld %d %d %s\n", (long)guarded.status.st_size, S_ISREG(guarded.status.st_mode), fwide(wide, 0), ftell(wide),
           feof(null), ferror(null), appended);
    printf("%d %d %d %ld %ld %d\n", output, (int)write(2, "x", 1), jumps, guarded.after_jump, guarded.after_status, guarded.after_set);
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    strftime(line, sizeof line, "%F %R %Z", localtime(&(time_t){1000000000}));
    printf("%s %d %d\n", line, strerror_r(EPERM, appended, sizeof appended) == ERANGE, pthread_mutex_trylock(&mutex) == EBUSY);
    write(output, "end\n", 4);
}
