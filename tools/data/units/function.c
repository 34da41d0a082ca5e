/* A function's storage, and the lines that follow from its statements and conditions. */
#include "tools/data/units/function.h"

#include <stdlib.h>
#include <string.h>

#include "tools/base/sort.h"
#include "tools/data/units/stops.h"

enum {
    FIRST_ROOM = 32
};

static const guint record_sizes[PART_COUNT] = {
    [PART_NODES] = sizeof(Node),
    [PART_STATEMENTS] = sizeof(Statement),
    [PART_CALLS] = sizeof(Call),
    [PART_BLOCKS] = sizeof(Block),
    [PART_DECISIONS] = sizeof(Decision),
    [PART_BRANCHES] = sizeof(Branch),
    [PART_CONDITIONS] = sizeof(Condition),
    [PART_TRUTH_TABLES] = sizeof(TruthTable),
    [PART_OPERANDS] = sizeof(Operand),
    [PART_EVALUATIONS] = sizeof(Evaluation),
    [PART_EDGES] = sizeof(Edge),
    [PART_TRANSFERS] = sizeof(Transfer),
    [PART_DEFS] = sizeof(Access),
    [PART_USES] = sizeof(Access),
    [PART_PAIRS] = sizeof(Pair),
    [PART_ANOMALIES] = sizeof(Anomaly),
    [PART_STEPS] = sizeof(Step),
    [PART_PATHS] = sizeof(Path),
    [PART_ENDS] = sizeof(End),
    [PART_COUPLINGS] = sizeof(Coupling),
    [PART_STORES] = sizeof(MemberStore),
};

const char *const block_kind_names[BLOCK_KIND_COUNT] = {
    [BLOCK_ENTRY] = "entry",       [BLOCK_EXIT] = "exit",
    [BLOCK_DECISION] = "decision", [BLOCK_JUNCTION] = "junction",
    [BLOCK_END] = "end",           [BLOCK_SEGMENT] = "segment",
    [BLOCK_NO_ELSE] = "no-else",   [BLOCK_NO_DEFAULT] = "no-default",
    [BLOCK_HIGH_END] = "high-end", [BLOCK_DO_REPEATS] = "do-repeats",
    [BLOCK_LOW_END] = "low-end",
};

const CouplingKindInfo coupling_kinds[COUPLING_KIND_COUNT] = {
    [COUPLING_TARGET] = {"target", MEASURE_TARGETS},
    [COUPLING_ARGUMENT] = {"argument", MEASURE_CALL_USES},
    [COUPLING_RESULT] = {"result", MEASURE_CALL_USES},
    [COUPLING_GLOBAL] = {"global", MEASURE_GLOBALS},
    [COUPLING_MEMBER] = {"member", MEASURE_MEMBERS},
};

Function *function_new(void)
{
    Function *function = g_new0(Function, 1);
    function->lines = g_array_new(false, false, sizeof(Site));
    function->files = g_ptr_array_new();
    function->bases = g_ptr_array_new();
    function->stops = g_ptr_array_new();
    function->text_digests = g_array_new(false, false, sizeof(uint64_t));
    return function;
}

static void layout_free(Layout *layout)
{
    g_array_unref(layout->slots);
    for (Part part = 0; part < PART_COUNT; part++)
        if (layout->anchors[part])
            g_array_unref(layout->anchors[part]);
    g_free(layout);
}

void function_free(Function *function)
{
    g_clear_pointer(&function->layout, layout_free);
    g_clear_pointer(&function->copies, g_ptr_array_unref);
    for (Part part = 0; part < PART_COUNT; part++)
        g_free(function->parts[part].data);
    g_array_unref(function->lines);
    g_ptr_array_unref(function->files);
    g_ptr_array_unref(function->bases);
    g_array_unref(function->text_digests);
    stops_move(NULL, function, NULL);
    g_ptr_array_unref(function->stops);
    g_free(function);
}

void function_add(Function *function, Part part, const void *record)
{
    Records *records = &function->parts[part];
    if (records->len == records->room) {
        records->room = MAX(2 * records->room, FIRST_ROOM);
        records->data = g_realloc_n(records->data, records->room, record_sizes[part]);
    }
    memcpy(function_site(function, part, records->len++), record, record_sizes[part]);
}

void function_move(Function *function, Part part, guint from, guint to)
{
    if (from != to)
        memcpy(function_site(function, part, to), function_site(function, part, from),
               record_sizes[part]);
}

void function_trim(Function *function)
{
    for (Part part = 0; part < PART_COUNT; part++) {
        Records *records = &function->parts[part];
        char *roomy = records->data;
        records->data = g_memdup2(roomy, (gsize)records->len * record_sizes[part]);
        records->room = records->len;
        g_free(roomy);
    }
}

Site *function_site(const Function *function, Part part, guint index)
{
    return (Site *)(function->parts[part].data + (size_t)index * record_sizes[part]);
}

uint64_t function_text_digest(const Function *function)
{
    uint64_t sum = 0;
    EACH_ELEMENT (const uint64_t, digest, function->text_digests) {
        if (*digest == 0)
            return 0;
        sum += *digest;
    }
    return sum;
}

GArray *path_nodes(const Function *function, const Path *path)
{
    GArray *nodes = g_array_new(false, false, sizeof(guint32));
    g_array_set_size(nodes, RECORD(function, PART_STEPS, Step, path->step)->length);
    for (uint32_t number = path->step + 1; number > 0;) {
        const Step *step = RECORD(function, PART_STEPS, Step, number - 1);
        g_array_index(nodes, guint32, step->length - 1) = step->node;
        number = step->before;
    }
    return nodes;
}

bool decision_was_made(const Function *function, const Branch *branch)
{
    const Branch *first = RECORD(function, PART_BRANCHES, Branch, 0);
    const Branch *end = first + function->parts[PART_BRANCHES].len;
    uint32_t decision = branch->decision;
    while (branch > first && branch[-1].decision == decision)
        branch--;
    for (; branch < end && branch->decision == decision; branch++)
        if (branch->site.count > 0)
            return true;
    return false;
}

uint64_t count_add(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

void add_value(TestSets *sets, Value *sum, Value value)
{
    sum->count = count_add(sum->count, value.count);
    sum->tests = test_set_union(sets, sum->tests, value.tests);
}

int place_compare(const Place *a, const Place *b)
{
    if (a->file != b->file)
        return source_compare(a->file, b->file);
    if (a->line != b->line)
        return COMPARE(a->line, b->line);
    return COMPARE(a->column, b->column);
}

static int compare_sites(const void *a, const void *b)
{
    return place_compare(&((const Site *)a)->place, &((const Site *)b)->place);
}

void keep_one_per_line(GArray *sites, TestSets *sets)
{
    g_array_sort(sites, compare_sites);
    guint kept = 0;
    for (guint i = 0; i < sites->len; i++) {
        Site site = g_array_index(sites, Site, i);
        Site *last = kept ? &g_array_index(sites, Site, kept - 1) : NULL;
        if (last && last->place.file == site.place.file && last->place.line == site.place.line) {
            last->count = MAX(last->count, site.count);
            last->traits &= site.traits;
            last->infeasible = site.infeasible ? last->infeasible : NULL;
            last->tests = test_set_union(sets, last->tests, site.tests);
        } else {
            g_array_index(sites, Site, kept++) = site;
        }
    }
    g_array_set_size(sites, kept);
}

static int compare_lines(const void *a, const void *b)
{
    const Place *left = &((const Site *)a)->place, *right = &((const Site *)b)->place;
    return left->file == right->file ? COMPARE(left->line, right->line)
                                     : source_compare(left->file, right->file);
}

const Site *source_line(const SourceFile *file, uint32_t line)
{
    Site wanted = {.place = {(SourceFile *)file, line, 0}};
    if (file->lines->len == 0)
        return NULL;
    return bsearch(&wanted, file->lines->data, file->lines->len, sizeof(Site), compare_lines);
}

Part function_part_of(const Function *function, const Site *site)
{
    for (Part part = 0; function && part < PART_COUNT; part++) {
        guint count = function->parts[part].len;
        if (count > 0 && (uintptr_t)site >= (uintptr_t)function_site(function, part, 0) &&
            (uintptr_t)site <= (uintptr_t)function_site(function, part, count - 1))
            return part;
    }
    return PART_COUNT;
}

guint function_index_of(const Function *function, Part part, const Site *site)
{
    return (guint)(((const char *)site - function->parts[part].data) / record_sizes[part]);
}

guint function_line_index(const Function *function, const Place *place)
{
    const Site *lines = (const Site *)function->lines->data;
    const Site *line =
        bsearch(&(Site){.place = *place}, lines, function->lines->len, sizeof(Site), compare_lines);
    return (guint)(line - lines);
}

static int compare_branches(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return COMPARE(((const Branch *)a)->decision, ((const Branch *)b)->decision);
}

static int compare_edges(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return COMPARE(((const Edge *)a)->from, ((const Edge *)b)->from);
}

static void sort_part(Function *function, Part part, GCompareDataFunc compare)
{
    const Records *records = &function->parts[part];
    stable_sort(records->data, records->len, record_sizes[part], compare);
}

static void append_sites(GArray *sites, const Function *function, Part part)
{
    for (guint i = 0; i < function->parts[part].len; i++)
        g_array_append_vals(sites, function_site(function, part, i), 1);
}

static void find_files(Function *function)
{
    g_ptr_array_add(function->files, function->site.place.file);
    for (Part part = 0; part < PART_COUNT; part++) {
        for (guint i = 0; i < function->parts[part].len; i++) {
            SourceFile *file = function_site(function, part, i)->place.file;
            if (!g_ptr_array_find(function->files, file, NULL))
                g_ptr_array_add(function->files, file);
        }
    }
}

/* A part is of use if any of these was measured. */
static unsigned measures_of(Part part)
{
    if (part >= PART_ENDS)
        return MEASURE_PROGRAM;
    if (part >= PART_STEPS)
        return MEASURE_DU_PATHS | MEASURE_PRIME_PATHS | MEASURE_ALL_PATHS;
    if (part >= PART_DEFS && part != PART_ANOMALIES)
        return MEASURE_PAIRS;
    return part >= PART_TRUTH_TABLES && part <= PART_EVALUATIONS ? MEASURE_MASKING : MEASURE_BLOCKS;
}

/* If only some copies measured a part, its counts are too low by an unknown amount. */
void function_give_up(Function *function, const char *reason)
{
    function->measures = 0;
    if (!function->unmeasured) {
        function->unmeasured = reason;
        function->unmeasured_at = function->site.place;
    }
}

static void drop_unmeasured(Function *function)
{
    if ((function->traits & FUNCTION_CALLED_ELSEWHERE) && !function->defined)
        function_give_up(function, "its calls go to an external definition that has no probes; "
                                   "compile that with the plugin");
    if (!(function->measures & MEASURE_BLOCKS))
        function_give_up(function, "it has no probes");
    if (!(function->measures & MEASURE_PAIRS))
        function->measures &= ~MEASURE_DU_PATHS;
    if (!(function->measures & MEASURE_MASKING))
        function->measures &= ~MEASURE_EVALUATIONS;
    for (Part part = 0; part < PART_COUNT; part++)
        if (!(function->measures & measures_of(part)))
            function->parts[part].len = 0;
}

static void index_truth_tables(Function *function)
{
    for (guint i = function->parts[PART_OPERANDS].len; i-- > 0;) {
        uint32_t index = RECORD(function, PART_OPERANDS, Operand, i)->table;
        TruthTable *table = RECORD(function, PART_TRUTH_TABLES, TruthTable, index);
        table->first_operand = i;
        table->operand_count++;
    }
    for (guint i = function->parts[PART_EVALUATIONS].len; i-- > 0;) {
        uint32_t index = RECORD(function, PART_EVALUATIONS, Evaluation, i)->table;
        TruthTable *table = RECORD(function, PART_TRUTH_TABLES, TruthTable, index);
        table->first_evaluation = i;
        table->evaluation_count++;
    }
}

void function_relist_lines(Function *function)
{
    if (function->parts[PART_NODES].len > 0)
        function->site.infeasible = function_site(function, PART_NODES, 0)->infeasible;
    g_array_set_size(function->lines, 0);
    append_sites(function->lines, function, PART_STATEMENTS);
    append_sites(function->lines, function, PART_CONDITIONS);
    keep_one_per_line(function->lines, function->test_sets);
}

void function_finish(Function *function)
{
    drop_unmeasured(function);
    index_truth_tables(function);
    /* The sort is stable, so the outcomes of a decision or node keep their order. */
    sort_part(function, PART_BRANCHES, compare_branches);
    sort_part(function, PART_EDGES, compare_edges);
    function_relist_lines(function);
    find_files(function);
}
