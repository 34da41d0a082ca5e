/* Usage: race ROUNDS < PLAN
 *
 * Each line of the plan has fields between tabs: a job, a variant, any NAME=VALUE for the
 * environment, and a command. Every round runs them all, every other one backwards, so a machine
 * whose speed drifts treats them alike. A first round warms the caches and does not count. Prints
 * an object of JSON for each run; what the commands print goes to the file race.log.
 */
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_ENTRANTS = 128,
    MOST_FIELDS = 64
};

typedef struct {
    char line[4096]; /* which the rest points into */
    char *job, *variant;
    char *environment[MOST_FIELDS], *command[MOST_FIELDS];
} Entrant;

static void read_entrant(Entrant *entrant)
{
    int settings = 0, words = 0;
    entrant->job = strtok(entrant->line, "\t\n");
    entrant->variant = strtok(NULL, "\t\n");
    if (asprintf(&entrant->environment[settings++], "PATH=%s", getenv("PATH")) < 0)
        err(1, "PATH");
    for (char *field; (field = strtok(NULL, "\t\n"));) {
        if (settings + words + 1 >= MOST_FIELDS)
            errx(2, "%s has too many fields", entrant->job);
        if (words == 0 && strchr(field, '='))
            entrant->environment[settings++] = field;
        else
            entrant->command[words++] = field;
    }
    if (words == 0)
        errx(2, "a line of the plan has no command");
}

static struct rusage run(const Entrant *entrant, const posix_spawn_file_actions_t *actions)
{
    pid_t child;
    int status;
    struct rusage usage;
    if (posix_spawnp(&child, entrant->command[0], actions, NULL, entrant->command,
                     entrant->environment) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0)
        errx(1, "%s, %s failed; see race.log", entrant->job, entrant->variant);
    return usage;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
    static Entrant entrants[MOST_ENTRANTS];
    long rounds = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (rounds < 1)
        errx(2, "usage: race ROUNDS < PLAN");
    int count = 0;
    while (fgets(entrants[count].line, sizeof entrants->line, stdin)) {
        read_entrant(&entrants[count++]);
        if (count == MOST_ENTRANTS)
            errx(2, "the plan is too long");
    }

    int log = open("race.log", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    for (long round = 0; round <= rounds; round++)
        for (int i = 0; i < count; i++) {
            const Entrant *entrant = &entrants[round % 2 ? i : count - 1 - i];
            struct rusage usage = run(entrant, &actions);
            if (round > 0)
                printf("{\"job\": \"%s\", \"variant\": \"%s\", \"time\": %.6f, \"memory\": %ld}\n",
                       entrant->job, entrant->variant,
                       seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss);
        }
    return 0;
}
