#include "tools/toolchain/linux_runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <glob.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "tools/base/paths.h"

#define SOURCES "lib/blkflow-linux"

enum {
    NAME_LENGTH = 24
};

static bool is_any(const char *name, char *const *patterns)
{
    for (; *patterns; patterns++)
        if (g_pattern_match_simple(*patterns, name))
            return true;
    return false;
}

/* narrow.c stands in for the files that need 64 bits. */
static bool is_compiled(const char *name, const Target *target)
{
    return g_str_has_suffix(name, ".c") &&
           !g_str_equal(name, target->is_musl ? "linked_glibc.c" : "linked_musl.c") &&
           !is_any(name, target->is_narrow ? WORDS("shadow.c", "cells.c", "pieces.c", "detours.c",
                                                   "linked_limits.c", "links.c", "globals.c",
                                                   "coupling.c", "bases.c")
                                           : WORDS("narrow.c"));
}

/* Adds each file to the digest, and returns the arguments that name those to compile. g++ would
 * take each for C++. */
static char **read_sources(const char *folder, const Target *target, GChecksum *digest,
                           GError **error)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (const char *at = folder; *at; at++)
        g_string_append_printf(pattern, *at == '/' ? "%c" : "\\%c", *at);
    g_string_append(pattern, "/rt/*/*.[ch]");
    glob_t found;
    if (glob(pattern->str, 0, NULL, &found) != 0) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    "%s has no sources; the installation is incomplete", folder);
        return NULL;
    }
    g_autoptr(GStrvBuilder) compiled = g_strv_builder_new();
    bool is_read = true;
    for (char **path = found.gl_pathv; is_read && *path; path++) {
        g_autofree char *text = NULL;
        is_read = g_file_get_contents(*path, &text, NULL, error);
        g_checksum_update(digest, (const guchar *)(is_read ? text : ""), -1);
        if (is_compiled(path_last_name(*path), target))
            g_strv_builder_add_many(compiled, "-xc", *path, NULL);
    }
    globfree(&found);
    return is_read ? g_strv_builder_end(compiled) : NULL;
}

/* Debian's musl-gcc, and its -m32 without gcc-multilib, see none of the kernel's headers. Those of
 * the system serve, where it has them for the compiler's kind of processor. */
static char **with_options(char *const *command, const char *folder)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)command);
    g_strv_builder_add_many(builder, "-std=c11", "-O2", "-g", "-w", "-fPIC", "-fvisibility=hidden",
                            "-fno-lto", "-fno-sanitize=all", "-D_GNU_SOURCE", "-U_TIME_BITS",
                            "-D_FILE_OFFSET_BITS=64", "-iquote", folder, NULL);
    g_autofree char *name = compiler_says(command, WORDS("-print-multiarch"), NULL);
    if (!name || !*g_strstrip(name))
        return g_strv_builder_end(builder);
    g_autofree char *cross = g_strconcat("/usr/", name, "/include", NULL);
    g_autofree char *native = g_strconcat("/usr/include/", name, NULL);
    g_strv_builder_add_many(builder, "-idirafter", cross, "-idirafter", native, "-idirafter",
                            "/usr/include", NULL);
    if (g_str_has_prefix(name, "i386-"))
        g_strv_builder_add_many(builder, "-idirafter", "/usr/include/x86_64-linux-gnu", NULL);
    return g_strv_builder_end(builder);
}

static bool succeeds(char *const *command, char *const *more, GError **error)
{
    g_autofree char *said = compiler_says(command, more, error);
    return said;
}

/* As the Makefile makes the installed one. A hidden symbol in a group, such as i386's
 * __x86.get_pc_thunk, could not be made local, so the groups are dissolved. */
static bool build(char *const *command, const char *folder, char *const *sources, const char *path,
                  GError **error)
{
    g_auto(GStrv) compiler = with_options(command, folder);
    g_autofree char *check = g_build_filename(folder, "rt/common/target.h", NULL);
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    g_auto(GStrv) link = words_joined(
        WORDS("-r", "-nostdlib", "-Wl,--force-group-allocation", "-o", draft), sources);
    g_autofree char *objcopy = compiler_says(command, WORDS("-print-prog-name=objcopy"), error);
    if (!objcopy ||
        !succeeds(compiler, WORDS("-fsyntax-only", "-fno-diagnostics-show-caret", "-xc", check),
                  error) ||
        !succeeds(compiler, link, error) ||
        !succeeds(WORDS(g_strstrip(objcopy)), WORDS("--localize-hidden", draft), error))
        return false;
    if (g_rename(draft, path) == 0)
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s", path, g_strerror(errno));
    return false;
}

/* Returns a descriptor that holds the lock, or -1. */
static int lock_folder(const char *path, GError **error)
{
    int fd = g_mkdir_with_parents(path, 0700) == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                    "%s: %s; XDG_CACHE_HOME can name another place", path, g_strerror(errno));
    while (fd >= 0 && flock(fd, LOCK_EX) != 0 && errno == EINTR) {
    }
    return fd;
}

char *linux_runtime(char *const *command, const Target *target, GError **error)
{
    g_autofree char *folder = installed_path(SOURCES);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_auto(GStrv) sources = read_sources(folder, target, digest, error);
    if (!sources)
        return NULL;
    g_autofree char *words = g_strjoinv("\n", (char **)command);
    g_checksum_update(digest, (const guchar *)words, -1);
    g_checksum_update(digest, (const guchar *)target->macros, -1);
    g_autofree char *name = g_strndup(g_checksum_get_string(digest), NAME_LENGTH);
    g_autofree char *place =
        g_build_filename(g_get_user_cache_dir(), "blkflow", "runtime", name, NULL);
    g_autofree char *path = g_build_filename(place, "librtblk.a", NULL);
    if (access(path, R_OK) == 0)
        return g_steal_pointer(&path);
    int lock = lock_folder(place, error);
    bool is_there =
        lock >= 0 && (access(path, R_OK) == 0 || build(command, folder, sources, path, error));
    if (lock >= 0)
        close(lock);
    if (!is_there)
        g_prefix_error(error, "cannot build the runtime for this target: ");
    return is_there ? g_steal_pointer(&path) : NULL;
}

static bool stops_early(char *const *arguments)
{
    static const char *const options[] = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", NULL};
    for (; *arguments; arguments++)
        if (g_strv_contains(options, *arguments))
            return true;
    return false;
}

/* A compiler that cannot be asked has its own words for why. In a program of musl's, a library
 * that comes by dlopen has no other way to the runtime than its exported names. */
char **linux_runtime_arguments(char *const *command, char *const *arguments, GError **error)
{
    g_auto(GStrv) chosen = compiler_for_target(command, arguments);
    g_auto(Target) target = {0};
    if (stops_early(arguments) || !compiler_target(chosen, &target, NULL) ||
        target.kind != TARGET_LINUX || !compiler_links(command, arguments))
        return g_new0(char *, 1);
    g_autofree char *path = linux_runtime(chosen, &target, error);
    return path ? g_strdupv(WORDS("-Xlinker", path, "-Wl,--export-dynamic-symbol=blkflow_announce",
                                  "-Wl,--export-dynamic-symbol=blkflow_runtime_*"))
                : NULL;
}
