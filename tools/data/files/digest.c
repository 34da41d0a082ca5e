#include "tools/data/files/digest.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "tools/data/files/loadable.h"

enum {
    BLOCK_SIZE = 1 << 16,
    LARGEST_STAND_IN = 64 << 20, /* past this, a file that was not read is not read for it */
    LARGEST_MOVED = 16 << 20
};

/* Of the permissions, only the owner's are the same in each checkout. */
#define SIGNIFICANT_MODE (S_IFMT | S_IRWXU)

static uint64_t finished(uint64_t sum)
{
    return MAX(sum, DIGEST_UNKNOWN + 1);
}

uint64_t text_digest(const char *text, const Moves *back)
{
    g_autofree char *moved = moved_text(back, text);
    return moved ? finished(checksum(0, moved, strlen(moved))) : DIGEST_ABSENT;
}

static uint64_t add_moved(uint64_t sum, const char *path, const Moves *back)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_file_get_contents(path, &bytes, &size, NULL);
    g_autoptr(GString) moved = moved_bytes(back, bytes, size);
    for (gsize at = 0; at < moved->len; at += BLOCK_SIZE)
        sum = checksum(sum, moved->str + at, MIN(moved->len - at, BLOCK_SIZE));
    return sum;
}

/* What cannot be read here could not be read by the test. */
static uint64_t add_content(uint64_t sum, const char *path, uint64_t size)
{
    static char block[BLOCK_SIZE];
    int fd = sys_open(path, O_RDONLY | O_NONBLOCK);
    for (uint64_t at = 0; fd >= 0 && at < size; at += BLOCK_SIZE) {
        size_t part = MIN(size - at, BLOCK_SIZE);
        if (sys_read_at(fd, block, part, at) != 0)
            break;
        sum = checksum(sum, block, part);
    }
    if (fd >= 0)
        close(fd);
    return sum;
}

static uint64_t regular_digest(FactKind kind, const char *path, const struct stat *status,
                               const Moves *back)
{
    uint64_t sum = status->st_mode & SIGNIFICANT_MODE;
    g_autoptr(Loadable) loadable =
        kind == FACT_PROGRAM || kind == FACT_RUNPATH ? loadable_open(path) : NULL;
    if (kind == FACT_RUNPATH)
        return text_digest(loadable ? loadable->runpath : "", back);
    if (loadable)
        return loadable_digest(loadable, sum);
    if (kind == FACT_STATUS && status->st_size > LARGEST_STAND_IN)
        return checksum(status->st_size, &status->st_mtim, sizeof status->st_mtim);
    return back && status->st_size <= LARGEST_MOVED ? add_moved(sum, path, back)
                                                    : add_content(sum, path, status->st_size);
}

uint64_t status_digest(FactKind kind, const char *path, const struct stat *status,
                       const Moves *back)
{
    if (kind == FACT_PRESENCE || !S_ISREG(status->st_mode))
        return status->st_mode & SIGNIFICANT_MODE;
    return finished(regular_digest(kind, path, status, back));
}

uint64_t file_digest(FactKind kind, const char *path, const Moves *back)
{
    if (kind == FACT_LINK || kind == FACT_SEARCH) {
        g_autofree char *target =
            kind == FACT_LINK ? g_file_read_link(path, NULL) : g_find_program_in_path(path);
        return text_digest(target, back);
    }
    struct stat status;
    return stat(path, &status) == 0 ? status_digest(kind, path, &status, back) : DIGEST_ABSENT;
}

Facts *directory_names(const char *path)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    if (!directory)
        return NULL;
    Facts *names = facts_new();
    for (const char *name; (name = g_dir_read_name(directory));)
        facts_add(names, FACT_NAME, name, 0);
    facts_sort(names);
    return names;
}
