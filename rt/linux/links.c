/* SPDX-License-Identifier: MIT */
#include "rt/linux/detours.h"

#include "rt/linux/links.h"

#include <sys/mman.h>

#include "rt/linux/access.h"
#include "rt/linux/guest.h"
#include "rt/linux/run.h"
#include "rt/linux/trace.h"

enum {
    FIRST_TABLE_BYTES = 1 << 16,
    GROWTH = 4,
    PATIENCE_NS = 2000000000,
    MOST_TABLES = 8, /* the last has 1 GiB */
    /* A link that finds no room in so many steps ends the table, at a fifth to a third full. */
    MOST_PROBES = 8,
    LEAST_SITES = 1 << 13 /* of a cache, which units share */
};

LinkTable *link_table;

/* A full table gives way to a larger one that starts empty. None is ever unmapped. */
static LinkTable tables[MOST_TABLES];
static size_t table_count;
static bool has_failed, has_started;

static void report_loss(void *cause)
{
    Problem problem = *(Problem *)cause;
    if (!guest_enter_within(PATIENCE_NS)) {
        access_report_child(program_invocation_name, problem);
        return;
    }
    access_report_loss("the flow between functions in ", access_path(), problem);
    guest_leave();
}

void links_give_up(Problem problem)
{
    if (!__atomic_test_and_set(&has_failed, __ATOMIC_SEQ_CST))
        leave_detour(report_loss, &problem);
}

bool links_lock(void)
{
    bool is_taken = !LOAD(has_failed) && guest_enter_within(PATIENCE_NS);
    if (!is_taken)
        links_give_up(EDEADLK);
    return is_taken;
}

static size_t bytes_of(const LinkTable *table)
{
    return (table->mask + 1) * sizeof(uint64_t);
}

static Problem map_table(Store *store, LoadedModule *entry)
{
    struct {
        ModuleHeader header;
        char build_id[8];
    } module = {{.header_size = sizeof module.header, .size = entry->size}, "cache"};
    module.header.build_id_size = entry->is_cache ? sizeof module.build_id : 0;
    ByteView record = {(const uint8_t *)&module,
                       sizeof module.header + module.header.build_id_size};
    entry->key = key_of(record.bytes, record.size);
    Problem problem = scratch_reserve(&run.modules, sizeof *entry) ? 0 : ENOMEM;
    if (!problem && !store_has(store, RECORD_MODULE, entry->key))
        problem = store_append(store, RECORD_MODULE, entry->key, record, (ByteView){0});
    uint64_t pages;
    entry->part = run.own.header->part_count;
    if (!problem)
        problem =
            tenancy_add_part(store, &run.own, part_for(entry), entry->size, (Filling){0}, &pages);
    if (!problem && !(entry->pages = sys_map(NULL, entry->size, store->fd, pages)))
        problem = errno;
    return problem;
}

static Problem add_words(size_t size, bool is_cache, uint64_t **words)
{
    LoadedModule entry = {.name = "",
                          .size = size,
                          .holds_links = true,
                          .is_cache = is_cache,
                          .loaded_ns = sys_time_ns(CLOCK_REALTIME)};
    Store *store;
    Problem problem = run_is_own() ? access_open(&store) : PROBLEM_SHARED_RUN;
    if (problem)
        return problem;
    problem = map_table(store, &entry);
    access_close();
    if (problem)
        return problem;
    scratch_add(&run.modules, &entry, sizeof entry);
    *words = (uint64_t *)entry.pages;
    return 0;
}

static Problem add_table(void)
{
    size_t size = link_table ? GROWTH * bytes_of(link_table) : FIRST_TABLE_BYTES;
    uint64_t *words;
    Problem problem =
        table_count == MOST_TABLES ? PROBLEM_TOO_MANY_LINKS : add_words(size, false, &words);
    if (problem)
        return problem;
    /* The file keeps the old one's words. */
    if (link_table)
        sys_call(SYS_madvise, link_table->words, bytes_of(link_table), (long)MADV_DONTNEED);
    tables[table_count] = (LinkTable){words, size / sizeof(uint64_t) - 1};
    STORE(link_table, &tables[table_count++]);
    return 0;
}

static void replace_table(void *full)
{
    if (!links_lock())
        return;
    Problem problem = link_table == full ? add_table() : 0;
    if (problem)
        links_give_up(problem);
    guest_leave();
}

/* A word that a boundary has cleared may hide a link from this search, which is then there twice.
 */
static bool insert(const LinkTable *table, uint64_t word)
{
    for (uint64_t step = 0, at = word; step < MOST_PROBES; at += ++step) {
        uint64_t *place = &table->words[at & table->mask];
        if (LOAD(*place) == word || (LOAD(*place) == 0 && swap_if(place, 0, word)) ||
            LOAD(*place) == word)
            return true;
    }
    return false;
}

void links_add(uint64_t word)
{
    while (is_real_link(word) && !LOAD(has_failed)) {
        LinkTable *table = LOAD(link_table);
        if (table && insert(table, word))
            return;
        leave_detour(replace_table, table);
    }
}

Problem links_start(void)
{
    has_started = true;
    return link_table ? 0 : add_table();
}

Problem links_make_cache(size_t site_count, uint64_t **cache)
{
    static uint64_t *next;
    static size_t left;
    if (site_count > left) {
        size_t room = round_up(site_count, LEAST_SITES);
        Problem problem = add_words((room + CACHE_ROW) * sizeof(uint64_t), true, &next);
        if (problem)
            return problem;
        left = room;
    }
    *cache = next;
    next += site_count;
    left -= site_count;
    return 0;
}

/* A signal handler that forked may return into a probe that has one of them at hand. */
void links_leave_parent(void)
{
    size_t kept = 0;
    FOR_EACH_MODULE (module, run.modules) {
        if (is_table_of_links(module)) {
            sys_map(module->pages, module->size, -1, 0);
            module_drop(module);
        } else {
            ((LoadedModule *)run.modules.bytes)[kept++] = *module;
        }
    }
    run.modules.size = kept * sizeof(LoadedModule);
    link_table = NULL;
    table_count = 0;
    has_failed = false;
}

void links_after_fork(void)
{
    KEEP_ERRNO;
    if (has_started)
        replace_table(NULL);
}
