/* SPDX-License-Identifier: MIT */
#include "rt/linux/preload_journal.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "rt/common/settings.h"
#include "rt/common/store.h"
#include "rt/linux/guest.h"
#include "rt/linux/runtime.h"

enum {
    PROBES = 8,
    ALIGNMENT = 8
};

static JournalHeader *journal;
static uint8_t *second_segment;
static bool has_tried;
static uint64_t scope, working_base;

/* A segment that is never touched would still be written to a core file. */
static void *attach(long id, size_t size)
{
    long address = sys_call(SYS_shmat, id, NULL, 0);
    if (address == -1)
        return NULL;
    if (size > JOURNAL_FIRST_SIZE)
        sys_call(SYS_madvise, address, size, MADV_DONTDUMP);
    return (void *)address;
}

static uint64_t hash_text(uint64_t seed, const char *text)
{
    return checksum(seed, text, strlen(text)) | 1;
}

/* The place that has the hash, or else one for it. */
static uint64_t *place_of(uint64_t hash)
{
    uint64_t *buckets[] = {
        &journal->first_known[(hash >> 32) % (JOURNAL_FIRST_KNOWN / PROBES) * PROBES],
        &journal->known[(hash >> 32) % (JOURNAL_KNOWN / PROBES) * PROBES]};
    for (int i = 0; i < 2 * PROBES; i++) {
        uint64_t *place = &buckets[i / PROBES][i % PROBES], found = LOAD(*place);
        if (!found || found == hash)
            return place;
    }
    return &buckets[1][hash / 2 % PROBES];
}

static JournalEntry *reserve(size_t size)
{
    uint64_t at;
    do
        at = __atomic_fetch_add(&journal->end, size, __ATOMIC_SEQ_CST);
    while (at < JOURNAL_FIRST_SIZE && at + size > JOURNAL_FIRST_SIZE);
    if (at < JOURNAL_FIRST_SIZE)
        return (JournalEntry *)((uint8_t *)journal + at);
    at -= JOURNAL_FIRST_SIZE;
    if (!LOAD(second_segment))
        STORE(second_segment, attach(journal->second, JOURNAL_SECOND_SIZE));
    uint8_t *segment = LOAD(second_segment);
    return segment && at + size <= JOURNAL_SECOND_SIZE ? (JournalEntry *)(segment + at) : NULL;
}

/* It becomes known only when it is whole, so a writer that is killed holds back no other. */
static void append(uint64_t hash, JournalEntry head, const char *text, const char *second)
{
    size_t size = round_up(sizeof head + strlen(text) + strlen(second) + 2, ALIGNMENT);
    JournalEntry *entry = reserve(size);
    if (!entry) {
        STORE(journal->has_loss, true);
        return;
    }
    STORE(entry->size, size);
    entry->scope = head.scope;
    entry->base = head.base;
    text_copy(text_copy((char *)(entry + 1), text) + 1, second);
    STORE(entry->kind, head.kind);
    STORE(*place_of(hash), hash);
}

static bool is_known(uint64_t hash)
{
    return LOAD(*place_of(hash)) == hash;
}

static void note(EntryKind kind, uint64_t base, const char *text, const char *second)
{
    uint64_t hash = hash_text(scope + base * 3 + kind, text);
    hash = second ? hash_text(hash, second) : hash;
    if (!is_known(hash))
        append(hash, (JournalEntry){.kind = kind, scope, base}, text, second ? second : "");
}

static void open_journal(void)
{
    KEEP_ERRNO;
    Key name;
    run_starts();
    JournalHeader *found = flavour_can_record() && key_setting(SETTING_JOURNAL, &name)
                               ? attach((long)name.half[0], JOURNAL_FIRST_SIZE)
                               : NULL;
    if (found && !same_key(found->name, name)) {
        sys_call(SYS_shmdt, found);
    } else if (found) {
        const char *test = setting(SETTING_TEST);
        scope = test ? hash_text(ENTRY_SCOPE, test) : 0;
        STORE(journal, found);
        if (test && !is_known(scope))
            append(scope, (JournalEntry){.kind = ENTRY_SCOPE, .scope = scope}, test, "");
    }
}

/* There is no environment before libc has started. */
bool journal_is_open(void)
{
    if (!LOAD(has_tried) && environ) {
        open_journal();
        STORE(has_tried, true);
    }
    return LOAD(journal);
}

/* `blkflow run` calls this: its command has a journal of its own. */
EXPORT void blkflow_runtime_leave_journal(void)
{
    STORE(has_tried, true);
    STORE(journal, NULL);
}

/* These two have a large frame, which the usual case should not need. 0 if there is no path. */

__attribute__((noinline)) static uint64_t name_working_directory(void)
{
    char path[PATH_MAX];
    if (sys_call(SYS_getcwd, path, sizeof path) <= 0 || *path != '/')
        return 0;
    uint64_t base = hash_text(ENTRY_BASE, path);
    if (!is_known(base))
        append(base, (JournalEntry){.kind = ENTRY_BASE, .base = base}, path, "");
    STORE(working_base, base);
    return base;
}

__attribute__((noinline)) static uint64_t name_descriptor(int fd, uint64_t base)
{
    static const char folder[] = "/proc/thread-self/fd/";
    char link[sizeof folder + sizeof "2147483647"], path[PATH_MAX];
    char *start = link + sizeof link - 1;
    *start = '\0';
    do
        *--start = (char)('0' + fd % 10);
    while ((fd /= 10) > 0);
    start = memcpy(start - (sizeof folder - 1), folder, sizeof folder - 1);
    long size = sys_call(SYS_readlinkat, AT_FDCWD, start, path, sizeof path);
    if (size <= 0 || size == sizeof path)
        return 0;
    path[size] = '\0';
    append(base, (JournalEntry){.kind = ENTRY_BASE, .base = base}, path, "");
    return base;
}

static uint64_t base_of(int directory)
{
    struct stat status;
    if (directory == AT_FDCWD)
        return LOAD(working_base) ? LOAD(working_base) : name_working_directory();
    if (sys_stat(directory, "", &status) != 0)
        return 0;
    uint64_t base = checksum(status.st_dev, &status.st_ino, sizeof status.st_ino) | 1;
    return is_known(base) ? base : name_descriptor(directory, base);
}

void journal_path_and(EntryKind kind, int directory, const char *path, const char *second)
{
    if (!path || !journal_is_open())
        return;
    uint64_t base = *path == '/' ? 0 : base_of(directory);
    if (base || *path == '/')
        note(kind, base, path, second);
    else
        note(ENTRY_UNSEEN, 0, "uses a directory whose path cannot be told", NULL);
}

void journal_path(EntryKind kind, int directory, const char *path)
{
    journal_path_and(kind, directory, path, NULL);
}

void journal_text(EntryKind kind, const char *text, const char *second)
{
    if (text && journal_is_open())
        note(kind, 0, text, second);
}

/* An empty item is the working directory. */
void journal_each(EntryKind kind, const char *directories, const char *name)
{
    if (!directories || !journal_is_open() || strlen(name) > NAME_MAX)
        return;
    for (const char *start = directories, *end = start;; start = ++end) {
        while (*end && *end != ':')
            end++;
        size_t size = end - start < PATH_MAX ? end - start : 0;
        char path[size + sizeof "./" + NAME_MAX];
        memcpy(path, start, size);
        text_copy(text_copy(path + size, size ? "/" : "./"), name);
        journal_path(kind, AT_FDCWD, path);
        if (!*end)
            return;
    }
}

void journal_moves(void)
{
    STORE(working_base, 0);
}

void journal_expect(int programs)
{
    if (journal_is_open())
        __atomic_fetch_add(&journal->unattached, programs, __ATOMIC_SEQ_CST);
}

/* The program itself has no name here, and the kernel's library no slash. */
static int note_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    const char *path = library->dlpi_name, *name = text_last_name(path);
    if (name != path && !text_after(name, RUNTIME_NAME))
        journal_path(ENTRY_LOADED, AT_FDCWD, path);
    return 0;
}

void journal_libraries(void)
{
    if (journal_is_open())
        dl_iterate_phdr(note_library, NULL);
}

void journal_arrive(void)
{
    if (!journal_is_open())
        return;
    const char *program = (const char *)getauxval(AT_EXECFN);
    const char *emulated = program ? text_after(text_last_name(program), "qemu-") : NULL;
    journal_path(ENTRY_RAN, AT_FDCWD, program);
    /* qemu-user opens its guest's files without libc. */
    if (emulated && !text_after(emulated, "system-"))
        journal_text(ENTRY_UNSEEN, "runs an emulator", program);
    journal_each(ENTRY_LIBRARIES, setting(SETTING_LIBRARY_PATH), "");
    journal_libraries();
    journal_expect(-1);
}
