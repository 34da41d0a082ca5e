#include "tools/base/bounded.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/base/out_of_memory.h"

enum {
    MEBIBYTE = 1 << 20,
    FIRST_ROOM = 4096
};

static const struct {
    const char *what;
    guint64 mebibytes;
} limits[] = {
    [LIMIT_SETTINGS] = {"a settings file", 1},
    [LIMIT_YAML] = {"a YAML file", 16},
    [LIMIT_CSV] = {"a CSV file", 16},
    [LIMIT_LES] = {"an event structure", 16},
    [LIMIT_JSON] = {"a JSON file", 32},
    [LIMIT_PATCH] = {"a patch", 64},
    [LIMIT_SOURCE] = {"a source file", 128},
    [LIMIT_EXPECTED] = {"an expected output", 256},
    [LIMIT_LOG] = {"a log or a memory image", 1024},
    [LIMIT_NOTES] = {"the notes of an ELF file", 4096},
    [LIMIT_TABLE] = {"the table of one source file", 256},
};

bool limit_allows(Limit limit, const char *name, guint64 size, GError **error)
{
    if (size <= limits[limit].mebibytes * MEBIBYTE)
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOSPC,
                "%s is larger than %u MiB, the limit for %s", name,
                (unsigned)limits[limit].mebibytes, limits[limit].what);
    return false;
}

static char *cannot_read(const char *name, GError **error)
{
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot read %s: %s", name,
                g_strerror(cause));
    return NULL;
}

char *bounded_read_fd(int fd, const char *name, Limit limit, gsize *size, GError **error)
{
    struct stat status;
    gsize expected = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    if (!limit_allows(limit, name, expected, error))
        return NULL;
    /* With a byte to spare, a full buffer means that there is more than was expected. */
    gsize room = MAX(expected + 1, FIRST_ROOM), filled = 0;
    out_of_memory_note_input(name, expected);
    g_autofree char *bytes = g_malloc(room);
    for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(fd, bytes + filled, room - filled)));) {
        if (count < 0)
            return cannot_read(name, error);
        filled += count;
        if (!limit_allows(limit, name, filled, error))
            return NULL;
        out_of_memory_note_input(name, filled);
        if (filled == room) {
            room = MIN(2 * room, limits[limit].mebibytes * MEBIBYTE + 1);
            bytes = g_realloc(bytes, room);
        }
    }
    bytes[filled] = '\0';
    if (size)
        *size = filled;
    return g_steal_pointer(&bytes);
}

char *bounded_read(const char *path, Limit limit, gsize *size, GError **error)
{
    int fd = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return cannot_read(path, error);
    char *bytes = bounded_read_fd(fd, path, limit, size, error);
    close(fd);
    return bytes;
}
