#include "tools/firmware/linking.h"

#include <elf.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/wait.h>

#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/firmware/firmware.h"

#define BARE_FOLDER "lib/blkflow-bare"

struct BareLink {
    char **compiler, **command;
    char **options; /* as GCC has understood them, with the response files read */
};

char *bare_compiler(const char *driver)
{
    g_autofree char *path = installed_path(BARE_FOLDER "/compiler");
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    char *name = g_strrstr(g_strstrip(text), "gcc");
    return name
               ? g_strdup_printf("%.*s%s%s", (int)(name - text), text, driver, name + strlen("gcc"))
               : g_steal_pointer(&text);
}

static bool has_any(char **words, const char *const *options)
{
    for (; *options; options++)
        if (g_strv_contains((const char *const *)words, *options))
            return true;
    return false;
}

static bool runs_linker(const char *line)
{
    g_auto(GStrv) words = NULL;
    return *line == ' ' && g_shell_parse_argv(line, NULL, &words, NULL) &&
           (g_str_has_suffix(words[0], "collect2") || g_str_has_suffix(words[0], "ld"));
}

/* GCC tells what it would do. */
static char **options_of_link(char **command)
{
    static const char start[] = "COLLECT_GCC_OPTIONS=";
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)command);
    g_strv_builder_add(builder, "-###");
    g_auto(GStrv) asking = g_strv_builder_end(builder);
    g_autofree char *answer = NULL;
    if (!g_spawn_sync(NULL, asking, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                      NULL, NULL, &answer, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    const char *latest = "";
    char **options = NULL;
    for (char **line = lines; *line && !options; line++) {
        if (g_str_has_prefix(*line, start))
            latest = *line + strlen(start);
        else if (runs_linker(*line) && !g_shell_parse_argv(latest, NULL, &options, NULL))
            options = g_new0(char *, 1);
    }
    return options;
}

BareLink *bare_link_find(char **compiler, char **command)
{
    static const char *const no_program[] = {
        "-c", "-S", "-E", "-r", "-shared", "--version", "--help", "-###", "--target-help", NULL};
    g_auto(GStrv) options = has_any(command, (const char *const[]){"-c", "-###", NULL})
                                ? NULL
                                : options_of_link(command);
    if (!options || has_any(options, no_program))
        return NULL;
    return g_memdup2(&(BareLink){compiler, command, g_steal_pointer(&options)}, sizeof(BareLink));
}

void bare_link_free(BareLink *link)
{
    g_strfreev(link->options);
    g_free(link);
}

/* `output` may be NULL. */
static int run(GStrvBuilder *builder, char **output)
{
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    int status;
    if (g_spawn_sync(NULL, command, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN |
                         G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                     NULL, NULL, output, NULL, &status, &error))
        return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    complain("%s", error->message);
    return STATUS_BAD_INPUT;
}

/* Those that choose the processor and the ABI, and the sizes of the runtime's tables. */
static void add_target_options(GStrvBuilder *builder, char **options)
{
    static const char *const starts[] = {"-m", "-ffixed-", "-fshort-", "-fno-short-", "-EB", "-EL"};
    static const char *const with_value[] = {"-o", "-B", "-D", "-dumpdir", NULL};
    for (; *options; options++) {
        if (options[1] && g_strv_contains(with_value, *options)) {
            const char *option = *options++;
            if (g_str_equal(option, "-B") ||
                (g_str_equal(option, "-D") && g_str_has_prefix(*options, "BLKFLOW_")))
                g_strv_builder_add_many(builder, option, *options, NULL);
            continue;
        }
        for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
            if (g_str_has_prefix(*options, starts[i]))
                g_strv_builder_add(builder, *options);
    }
}

static GStrvBuilder *start_command(char **words)
{
    GStrvBuilder *builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)words);
    return builder;
}

static int compile(const BareLink *link, const char *file, const char *object)
{
    g_autofree char *folder = installed_path(BARE_FOLDER);
    g_autofree char *source = g_build_filename(folder, file, NULL);
    g_autoptr(GStrvBuilder) builder = start_command(link->compiler);
    add_target_options(builder, link->options);
    g_strv_builder_add_many(builder, "-std=gnu11", "-Os", "-w", "-ffreestanding", "-fno-lto",
                            "-ffunction-sections", "-fno-tree-loop-distribute-patterns",
                            "-fno-jump-tables", "-iquote", folder, "-c", "-xc", source, "-o",
                            object, NULL);
    return run(builder, NULL);
}

static int make_archive(const BareLink *link, const char *archive, const char *object)
{
    g_autoptr(GStrvBuilder) asking = start_command(link->compiler);
    g_strv_builder_add(asking, "-print-prog-name=ar");
    g_autofree char *archiver = NULL;
    int status = run(asking, &archiver);
    if (status)
        return status;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, g_strchomp(archiver), "rcs", archive, object, NULL);
    return run(builder, NULL);
}

/* From an archive, the linker takes the hooks and their tables only if probes call them. */
static int link_with_runtime(const BareLink *link, const char *folder)
{
    g_autofree char *runtime = g_build_filename(folder, "blkflow-runtime.o", NULL);
    g_autofree char *hooks = g_build_filename(folder, "blkflow-coupling.o", NULL);
    g_autofree char *archive = g_build_filename(folder, "libblkflow-coupling.a", NULL);
    g_autoptr(GStrvBuilder) builder = start_command(link->command);
    g_strv_builder_add_many(builder, "-Xlinker", runtime, "-Xlinker", archive, NULL);
    int status = compile(link, "rt/bare/runtime.c", runtime);
    status = status ? status : compile(link, "rt/bare/coupling.c", hooks);
    status = status ? status : make_archive(link, archive, hooks);
    return status ? status : run(builder, NULL);
}

static const char *output_of(char **options)
{
    const char *output = "a.out";
    for (; *options; options++)
        if (g_str_equal(*options, "-o") && options[1])
            output = *++options;
    return output;
}

/* A build system may only have asked for the linker's version, or thrown the output away. */
static bool finish(const char *output, GError **error)
{
    if (!g_file_test(output, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!path_starts_with(output, ELFMAG))
        return WRONG_CALL(error, "%s is no ELF file; link one, and convert that with objcopy",
                          output);
    return firmware_finish(output, error);
}

int bare_link_run(const BareLink *link)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("blkflow-XXXXXX", &error);
    if (!folder) {
        complain("%s", error->message);
        return STATUS_BAD_INPUT;
    }
    int status = link_with_runtime(link, folder);
    path_remove_tree(folder);
    const char *output = output_of(link->options);
    if (status || finish(output, &error))
        return status;
    complain("%s", error->message);
    g_unlink(output);
    return STATUS_BAD_INPUT;
}
