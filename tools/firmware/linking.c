#include "tools/firmware/linking.h"

#include <elf.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tools/base/messages.h"
#include "tools/base/paths.h"
#include "tools/firmware/firmware.h"
#include "tools/toolchain/compiler.h"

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

BareLink *bare_link_find(char **compiler, char **command)
{
    static const char *const no_program[] = {
        "-c", "-S", "-E", "-r", "-shared", "--version", "--help", "-###", "--target-help", NULL};
    g_auto(GStrv) options = has_any(command, (const char *const[]){"-c", "-###", NULL})
                                ? NULL
                                : compiler_link_options(command, (char *[]){NULL});
    if (!options || has_any(options, no_program))
        return NULL;
    return g_memdup2(&(BareLink){compiler, command, g_steal_pointer(&options)}, sizeof(BareLink));
}

void bare_link_free(BareLink *link)
{
    g_strfreev(link->options);
    g_free(link);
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

static bool succeeds(char **command, char **more, GError **error)
{
    g_autofree char *said = compiler_says(command, more, error);
    return said;
}

static bool compile(const BareLink *link, const char *file, char *object, GError **error)
{
    g_autofree char *folder = installed_path(BARE_FOLDER);
    g_autofree char *source = g_build_filename(folder, file, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_target_options(builder, link->options);
    g_strv_builder_add_many(builder, "-std=gnu11", "-Os", "-w", "-ffreestanding", "-fno-lto",
                            "-ffunction-sections", "-fno-tree-loop-distribute-patterns",
                            "-fno-jump-tables", "-iquote", folder, "-c", "-xc", source, "-o",
                            object, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return succeeds(link->compiler, arguments, error);
}

/* What the link gets beside its own arguments. From an archive, the linker takes the hooks and
 * their tables only if probes call them. */
static char **build_runtime(const BareLink *link, const char *folder, GError **error)
{
    g_autofree char *runtime = g_build_filename(folder, "blkflow-runtime.o", NULL);
    g_autofree char *hooks = g_build_filename(folder, "blkflow-coupling.o", NULL);
    g_autofree char *archive = g_build_filename(folder, "libblkflow-coupling.a", NULL);
    g_autofree char *archiver = compiler_says(link->compiler, WORDS("-print-prog-name=ar"), error);
    if (archiver && compile(link, "rt/bare/runtime.c", runtime, error) &&
        compile(link, "rt/bare/coupling.c", hooks, error) &&
        succeeds(WORDS(g_strchomp(archiver)), WORDS("rcs", archive, hooks), error))
        return g_strdupv(WORDS("-Xlinker", runtime, "-Xlinker", archive));
    g_prefix_error(error, "cannot build the runtime for this target: ");
    return NULL;
}

static int run_link(const BareLink *link, char **runtime, GError **error)
{
    g_auto(GStrv) command = words_joined(link->command, runtime);
    int status;
    if (!g_spawn_sync(NULL, command, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN |
                          G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                      NULL, NULL, NULL, NULL, &status, error))
        return STATUS_BAD_INPUT;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static const char *output_of(char **options)
{
    const char *output = "a.out";
    for (; *options; options++)
        if (g_str_equal(*options, "-o") && options[1])
            output = *++options;
    return output;
}

/* The output may have been thrown away. */
static bool finish(const char *output, GError **error)
{
    if (!g_file_test(output, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!path_starts_with(output, ELFMAG))
        return WRONG_CALL(error, "%s is no ELF file; link one, and convert that with objcopy",
                          output);
    return firmware_finish(output, error);
}

/* Build systems ask the linker for its version. Then an older file by the output's name is not
 * ours. */
static bool is_untouched(const char *output, const struct stat *before)
{
    struct stat now;
    return stat(output, &now) == 0 && now.st_ino == before->st_ino &&
           now.st_ctim.tv_sec == before->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == before->st_ctim.tv_nsec;
}

int bare_link_run(const BareLink *link)
{
    g_autoptr(GError) error = NULL;
    const char *output = output_of(link->options);
    struct stat before = {0};
    stat(output, &before);
    g_autofree char *folder = g_dir_make_tmp("blkflow-XXXXXX", &error);
    g_auto(GStrv) runtime = folder ? build_runtime(link, folder, &error) : NULL;
    int status = runtime ? run_link(link, runtime, &error) : STATUS_BAD_INPUT;
    if (folder)
        path_remove_tree(folder);
    if (status == 0 && !finish(output, &error)) {
        if (is_untouched(output, &before))
            g_clear_error(&error);
        else
            g_unlink(output);
    }
    if (error)
        complain("%s", error->message);
    return error ? STATUS_BAD_INPUT : status;
}
