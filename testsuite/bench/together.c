/* Linked with --wrap=main, this runs a program's main twice at once if TWO is "threads" or
 * "processes". */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int program(int argc, char **argv) __asm__("__real_main");
int start(int argc, char **argv) __asm__("__wrap_main");

static int count;

static void *run(void *arguments)
{
    return program(count, arguments) == 0 ? NULL : arguments;
}

int start(int argc, char **argv)
{
    const char *two = getenv("TWO");
    count = argc;
    if (two && strcmp(two, "threads") == 0) {
        pthread_t other;
        void *failure;
        return pthread_create(&other, NULL, run, argv) != 0 || run(argv) ||
               pthread_join(other, &failure) != 0 || failure;
    }
    int status = 0;
    pid_t child = two ? fork() : 0;
    return child < 0 || run(argv) || (child > 0 && wait(&status) != child) || status != 0;
}
