/* Usage: race ROUNDS apart|together < PLAN
 *
 * Each line of the plan has fields between tabs: a job, a variant, any NAME=VALUE for the
 * environment, and a command. Every round runs them all, every other one backwards, so a machine
 * whose speed drifts treats them alike. A first round warms the caches and does not count. Prints
 * an object of JSON for each run; what the commands print goes to the file race.log.
 *
 * Together, the variants of a job run at once and take turns on one processor. Then they are also
 * treated alike by a machine whose speed changes within a run.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <stdbool.h>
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
    pid_t process;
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

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void start(Entrant *entrant, const posix_spawn_file_actions_t *actions)
{
    if (posix_spawnp(&entrant->process, entrant->command[0], actions, NULL, entrant->command,
                     entrant->environment) != 0)
        errx(1, "cannot run %s", entrant->command[0]);
}

static void finish(const Entrant *entrant, bool counts)
{
    int status;
    struct rusage usage;
    if (wait4(entrant->process, &status, 0, &usage) < 0 || status != 0)
        errx(1, "%s, %s failed; see race.log", entrant->job, entrant->variant);
    if (counts)
        printf("{\"job\": \"%s\", \"variant\": \"%s\", \"time\": %.6f, \"memory\": %ld}\n",
               entrant->job, entrant->variant, seconds(usage.ru_utime) + seconds(usage.ru_stime),
               usage.ru_maxrss);
}

static void keep_to_one_processor(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        err(1, "sched_setaffinity");
}

int main(int argc, char **argv)
{
    static Entrant entrants[MOST_ENTRANTS];
    long rounds = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (rounds < 1)
        errx(2, "usage: race ROUNDS apart|together < PLAN");
    bool together = strcmp(argv[2], "together") == 0;
    if (together)
        keep_to_one_processor();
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
    for (long round = 0; round <= rounds; round++) {
        Entrant *order[MOST_ENTRANTS];
        for (int i = 0; i < count; i++)
            order[i] = &entrants[round % 2 ? i : count - 1 - i];
        for (int started = 0, finished = 0; started < count;) {
            do
                start(order[started++], &actions);
            while (together && started < count &&
                   strcmp(order[started]->job, order[finished]->job) == 0);
            while (finished < started)
                finish(order[finished++], round > 0);
        }
    }
    return 0;
}
