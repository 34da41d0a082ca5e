/* A function's storage, and the lines that follow from its statements and conditions. */
#include "tools/model/function.h"

#include <stdlib.h>

static const guint record_sizes[PART_COUNT] = {
    [PART_NODES] = sizeof(Site),      [PART_STATEMENTS] = sizeof(Site),
    [PART_BLOCKS] = sizeof(Block),    [PART_DECISIONS] = sizeof(Decision),
    [PART_BRANCHES] = sizeof(Branch), [PART_CONDITIONS] = sizeof(Condition),
    [PART_EDGES] = sizeof(Edge),      [PART_DEFS] = sizeof(Access),
    [PART_USES] = sizeof(Access),     [PART_PAIRS] = sizeof(Pair),
};

Function *function_new(void)
{
    Function *function = g_new0(Function, 1);
    for (Part part = 0; part < PART_COUNT; part++)
        function->parts[part] = g_array_new(false, false, record_sizes[part]);
    function->lines = g_array_new(false, false, sizeof(Site));
    function->files = g_ptr_array_new();
    return function;
}

void function_free(Function *function)
{
    for (Part part = 0; part < PART_COUNT; part++)
        g_array_unref(function->parts[part]);
    g_array_unref(function->lines);
    g_ptr_array_unref(function->files);
    g_free(function);
}

Site *function_site(const Function *function, Part part, guint index)
{
    return (Site *)(function->parts[part]->data + (size_t)index * record_sizes[part]);
}

uint64_t count_add(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

int place_compare(const Place *a, const Place *b)
{
    if (a->file != b->file)
        return source_compare(a->file, b->file);
    if (a->line != b->line)
        return compare_numbers(a->line, b->line);
    return compare_numbers(a->column, b->column);
}

static int compare_sites(const void *a, const void *b)
{
    return place_compare(&((const Site *)a)->place, &((const Site *)b)->place);
}

void keep_one_per_line(GArray *sites)
{
    g_array_sort(sites, compare_sites);
    guint kept = 0;
    for (guint i = 0; i < sites->len; i++) {
        Site site = g_array_index(sites, Site, i);
        Site *last = kept ? &g_array_index(sites, Site, kept - 1) : NULL;
        if (last && last->place.file == site.place.file && last->place.line == site.place.line) {
            last->count = MAX(last->count, site.count);
            last->traits &= site.traits;
        } else {
            g_array_index(sites, Site, kept++) = site;
        }
    }
    g_array_set_size(sites, kept);
}

static int compare_lines(const void *a, const void *b)
{
    return compare_numbers(((const Site *)a)->place.line, ((const Site *)b)->place.line);
}

const Site *source_line(const SourceFile *file, uint32_t line)
{
    Site wanted = {.place.line = line};
    if (file->lines->len == 0)
        return NULL;
    return bsearch(&wanted, file->lines->data, file->lines->len, sizeof(Site), compare_lines);
}

static int compare_branches(const void *a, const void *b)
{
    return compare_numbers(((const Branch *)a)->decision, ((const Branch *)b)->decision);
}

static int compare_edges(const void *a, const void *b)
{
    return compare_numbers(((const Edge *)a)->from, ((const Edge *)b)->from);
}

static void append_sites(GArray *sites, const Function *function, Part part)
{
    for (guint i = 0; i < function->parts[part]->len; i++)
        g_array_append_vals(sites, function_site(function, part, i), 1);
}

static void find_files(Function *function)
{
    g_ptr_array_add(function->files, function->site.place.file);
    for (Part part = 0; part < PART_COUNT; part++) {
        for (guint i = 0; i < function->parts[part]->len; i++) {
            SourceFile *file = function_site(function, part, i)->place.file;
            if (!g_ptr_array_find(function->files, file, NULL))
                g_ptr_array_add(function->files, file);
        }
    }
}

/* If only some copies measured a part, its counts are too low by an unknown amount. */
static void drop_unmeasured(Function *function)
{
    for (Part part = 0; part < PART_COUNT; part++)
        if (!(function->measures & (part < PART_DEFS ? MEASURE_BLOCKS : MEASURE_PAIRS)))
            g_array_set_size(function->parts[part], 0);
}

void function_finish(Function *function)
{
    drop_unmeasured(function);
    /* The sort is stable, so the outcomes of a decision or node keep their order. */
    g_array_sort(function->parts[PART_BRANCHES], compare_branches);
    g_array_sort(function->parts[PART_EDGES], compare_edges);
    append_sites(function->lines, function, PART_STATEMENTS);
    append_sites(function->lines, function, PART_CONDITIONS);
    keep_one_per_line(function->lines);
    find_files(function);
}
