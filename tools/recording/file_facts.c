#include "tools/recording/file_facts.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "rt/common/program.h"
#include "tools/base/each.h"
#include "tools/base/paths.h"
#include "tools/data/builds/survey.h"
#include "tools/data/files/digest.h"
#include "tools/data/files/image.h"
#include "tools/data/files/linked.h"
#include "tools/data/files/loadable.h"
#include "tools/data/files/variables.h"

enum {
    SMALLEST_KEPT = 1 << 16, /* a smaller file is read sooner than it is looked up */
    LONGEST_SHEBANG = 256
};

/* They open files for themselves alone, or for the wrappers. */
static bool is_system_runtime(const char *path)
{
    return STARTS_WITH(path_last_name(path), "libc.so", "ld-linux", "libasan.so", "liblsan.so",
                       "libtsan.so", "libubsan.so", "libhwasan.so") ||
           program_at(AT_FDCWD, path).has_runtime;
}

static void add_interpreter(Facts *facts, const char *path)
{
    char line[LONGEST_SHEBANG + 1] = "";
    int fd = sys_open(path, O_RDONLY | O_NONBLOCK);
    if (fd >= 0 && read(fd, line, LONGEST_SHEBANG) > 0 && g_str_has_prefix(line, "#!")) {
        char *name = line + strspn(line, "#! \t");
        name[strcspn(name, " \t\n")] = '\0';
        if (*name == '/')
            facts_add(facts, FACT_NAME, name, 0);
    }
    if (fd >= 0)
        close(fd);
}

static void describe_program(Facts *facts, const char *path)
{
    g_autoptr(Loadable) loadable = loadable_open(path);
    if (!loadable) {
        add_interpreter(facts, path);
        return;
    }
    fact_set_detail(&g_array_index(facts, Fact, 0), image_of(path));
    facts_add(facts, FACT_RUNPATH, loadable->runpath, 0);
    EACH (const char, name, loadable->needed)
        facts_add(facts, FACT_NAME, name, 0);
    if (!is_system_runtime(path) && loadable_bypasses_libc(loadable))
        facts_add(facts, FACT_GAP, "runs a program that opens files without libc", 0);
}

static Key key_of_file(FactKind kind, const File *file)
{
    const struct stat *status = &file->status;
    int64_t words[] = {kind,
                       (int64_t)status->st_dev,
                       (int64_t)status->st_ino,
                       status->st_size,
                       nanoseconds_of(status->st_mtim),
                       nanoseconds_of(status->st_ctim),
                       (int64_t)text_digest(file->path, NULL)};
    return key_of(words, sizeof words);
}

static Facts *find_kept(const Store *store, Key key)
{
    RecordHeader record;
    Scratch payload = {0};
    uint64_t offset = store_find(store, RECORD_DIGEST, key, &record);
    g_autoptr(GBytes) packed = offset && store_read_payload(store, offset, &record, &payload)
                                   ? g_bytes_new(payload.bytes, payload.size)
                                   : NULL;
    scratch_free(&payload);
    g_autoptr(GArray) facts = facts_unpack(packed);
    return facts && facts->len > 0 ? g_steal_pointer(&facts) : NULL;
}

/* A file can be written again within the tick of its times, which is a second or two where those
 * have no fraction. */
static bool has_settled(const struct stat *status)
{
    int64_t tick_ns = status->st_ctim.tv_nsec ? 20000000 : 2000000000;
    return nanoseconds_of(status->st_ctim) + tick_ns < sys_time_ns(CLOCK_REALTIME);
}

Facts *file_facts(Store *store, FactKind kind, const File *file)
{
    bool is_program = kind == FACT_PROGRAM && S_ISREG(file->status.st_mode);
    bool is_kept = is_program || (kind != FACT_PRESENCE && file->status.st_size >= SMALLEST_KEPT);
    Facts *facts = is_kept ? find_kept(store, key_of_file(kind, file)) : NULL;
    if (facts)
        return facts;
    is_kept = is_kept && has_settled(&file->status);
    facts = facts_new();
    facts_add(facts, kind, file->path, status_digest(kind, file->path, &file->status, NULL));
    if (is_program)
        describe_program(facts, file->path);
    if (is_kept)
        store_put_facts(store, RECORD_DIGEST, key_of_file(kind, file), facts);
    return facts;
}

/* The search for secrets takes longer than many a test. */
Facts *environment_facts(Store *store, pid_t parent, bool has_harness)
{
    g_autoptr(GString) entries = variable_entries(parent, has_harness);
    Key key = key_of(entries->str, entries->len);
    Facts *facts = find_kept(store, key);
    if (facts)
        return facts;
    facts = variable_facts(entries);
    store_put_facts(store, RECORD_DIGEST, key, facts);
    return facts;
}
