#include "tools/coverage/criteria/exclusions.h"

#include <string.h>

#include "tools/base/sort.h"

#define OWN_MARKER "BLKFLOW_EXCUSE"
#define UNREACHABLE "LCOV_UNREACHABLE_"
/* Starts a pattern that passes over character constants, as in `case ':'`. */
#define OUTSIDE_QUOTES "'.'(*SKIP)(*FAIL)|"

/* The groups of the pattern. */
enum {
    MARKER = 1,
    FOR_BRANCHES,
    FORM,
};

static const char marker_pattern[] =
    "((?:(?:LCOV|GCOVR?)_EXCL_(?!EXCEPTION_)(BR_)?|" UNREACHABLE ")(\\w*)|" OWN_MARKER "\\b)";

typedef struct {
    Coverage *coverage;
    SourceFile *file;
    /* A START that has had no STOP, or one with no marker: by its kind, and last for UNREACHABLE.
     */
    Exclusion open[3];
} Parser;

static const char *keep(const Parser *parser, const char *text)
{
    return text && *text ? g_string_chunk_insert_const(parser->coverage->texts, text) : NULL;
}

static void warn(const Parser *parser, const Exclusion *exclusion, const char *problem)
{
    coverage_warn(parser->coverage, "%s:%u: %s %s", parser->file->name, exclusion->place.line,
                  exclusion->marker, problem);
}

static void add(Parser *parser, const Exclusion *exclusion)
{
    g_array_append_vals(parser->file->exclusions, exclusion, 1);
}

/* What is left of the comment. */
static const char *reason_in(const Parser *parser, const char *rest)
{
    const char *start = rest + strspn(rest, " \t:-,");
    const char *end = strstr(start, "*/");
    g_autofree char *reason = end ? g_strndup(start, end - start) : g_strdup(start);
    return keep(parser, g_strstrip(reason));
}

/* Widens the exclusion to the end of a statement that starts on its line. */
static void take_statement(const Parser *parser, Exclusion *exclusion)
{
    EACH (const Function, function, parser->file->functions) {
        EACH_RECORD (const Statement, statement, function, PART_STATEMENTS) {
            const Place *place = &statement->site.place;
            if (place->file == parser->file && place->line == exclusion->first)
                exclusion->last = MAX(exclusion->last, statement->last_line);
        }
    }
}

/* Widens it to the function that is named from its line to `head_end`, if there is one. */
static bool take_function(const Parser *parser, Exclusion *exclusion, uint32_t head_end)
{
    EACH (const Function, function, parser->file->functions) {
        const Place *name = &function->site.place;
        if (name->file == parser->file && name->line >= exclusion->first &&
            name->line <= head_end && function->end.file == parser->file) {
            exclusion->last = MAX(exclusion->last, function->end.line);
            return true;
        }
    }
    return false;
}

static void read_foreign(Parser *parser, Exclusion *exclusion, const char *form)
{
    Exclusion *open =
        &parser->open[exclusion->is_unreachable ? G_N_ELEMENTS(parser->open) - 1 : exclusion->kind];
    bool is_function = g_str_equal(form, "FUNCTION") && !exclusion->is_unreachable;
    if (g_str_equal(form, "LINE") ||
        (is_function && take_function(parser, exclusion, exclusion->first))) {
        add(parser, exclusion);
    } else if (g_str_equal(form, "START")) {
        *open = open->marker ? *open : *exclusion;
    } else if (g_str_equal(form, "STOP") && open->marker) {
        open->last = exclusion->first - 1;
        add(parser, open);
        open->marker = NULL;
    } else if (g_str_equal(form, "STOP")) {
        warn(parser, exclusion, "has no START");
    } else if (!is_function) {
        warn(parser, exclusion, "is no marker that blkflow knows, and excludes nothing");
    } else if (!parser->coverage->has_chosen_functions) {
        warn(parser, exclusion, "is not on the line of a function's name, and excludes nothing");
    }
}

/* lcov lets such a marker reach to the end of the file, and gcovr drops it. */
static void close_at_end(Parser *parser, Exclusion *open)
{
    if (!open->marker)
        return;
    bool reaches_end = g_str_has_prefix(open->marker, "LCOV");
    warn(parser, open,
         reaches_end ? "has no STOP, and holds to the end of the file"
                     : "has no STOP, and excludes nothing");
    open->last = UINT32_MAX;
    if (reaches_end)
        add(parser, open);
}

/* NULL, or what is wrong with the words. The caller frees it. */
static char *read_choices(const Parser *parser, Exclusion *exclusion, char **words)
{
    for (; *words; words++) {
        g_autofree char *word = g_ascii_strdown(*words, -1);
        const Criterion *criterion = criterion_find(word, NULL);
        if (criterion) {
            exclusion->criteria |= CRITERION_BIT(criterion);
        } else if (g_str_equal(word, "variable") && words[1]) {
            exclusion->variable = keep(parser, *++words);
        } else if (g_str_equal(word, "case") && words[1]) {
            g_autofree char *label = g_strconcat("case ", *++words, NULL);
            exclusion->outcome = keep(parser, label);
        } else if (g_str_equal(word, "true") || g_str_equal(word, "false") ||
                   g_str_equal(word, "default")) {
            exclusion->outcome = keep(parser, word);
        } else if (*word) {
            return g_strdup_printf("has '%s', which is no criterion or outcome", *words);
        }
    }
    if (!exclusion->criteria && !exclusion->variable && !exclusion->outcome)
        return g_strdup("names nothing");
    return exclusion->reason ? NULL : g_strdup("has no reason");
}

static void read_own(Parser *parser, Exclusion *exclusion, const MarkedLine *line, const char *rest)
{
    g_auto(GStrv) halves = g_regex_split_simple(OUTSIDE_QUOTES "(?<!:):(?!:)|\\*/", rest, 0, 0);
    const char *choices = halves[0] ? halves[0] : "";
    g_auto(GStrv) words = g_regex_split_simple(OUTSIDE_QUOTES "[ \t,()=]", choices, 0, 0);
    exclusion->kind = EXCLUDES_CHOSEN;
    exclusion->reason = reason_in(parser, rest + strlen(choices));
    g_autofree char *problem = read_choices(parser, exclusion, words);
    if (problem) {
        g_autofree char *advice = g_strconcat(
            problem, ", and excuses nothing; write '" OWN_MARKER " CRITERION: REASON' or '",
            OWN_MARKER " variable NAME: REASON'", NULL);
        warn(parser, exclusion, advice);
        return;
    }
    bool stands_alone = line->code != line->number;
    exclusion->first = exclusion->last = line->code;
    if (stands_alone)
        take_statement(parser, exclusion);
    take_function(parser, exclusion, stands_alone ? line->head_end : line->code);
    add(parser, exclusion);
}

static void read_line(Parser *parser, const GRegex *markers, const MarkedLine *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(markers, line->text, 0, &match);
    for (int end; g_match_info_fetch_pos(match, MARKER, NULL, &end);
         g_match_info_next(match, NULL)) {
        g_autofree char *marker = g_match_info_fetch(match, MARKER);
        Exclusion exclusion = {{parser->file, line->number, 0},
                               .first = line->number,
                               .last = line->number,
                               .marker = keep(parser, marker)};
        if (g_str_equal(marker, OWN_MARKER)) {
            read_own(parser, &exclusion, line, line->text + end);
            continue;
        }
        g_autofree char *for_branches = g_match_info_fetch(match, FOR_BRANCHES);
        g_autofree char *form = g_match_info_fetch(match, FORM);
        exclusion.kind = *for_branches ? EXCLUDES_BRANCHES : EXCLUDES_ALL;
        exclusion.is_unreachable = g_str_has_prefix(marker, UNREACHABLE);
        exclusion.reason = reason_in(parser, line->text + end);
        read_foreign(parser, &exclusion, form);
    }
}

static int compare_exclusions(const void *a, const void *b)
{
    return COMPARE(((const Exclusion *)a)->first, ((const Exclusion *)b)->first);
}

void exclusions_sort(SourceFile *file)
{
    g_array_sort(file->exclusions, compare_exclusions);
    uint32_t reach = 0;
    EACH_ELEMENT (Exclusion, exclusion, file->exclusions)
        exclusion->reach = reach = MAX(reach, exclusion->last);
}

static void read_file(Parser *parser, const GRegex *markers)
{
    SourceFile *file = parser->file;
    file->exclusions = g_array_new(false, false, sizeof(Exclusion));
    for (guint i = 0; i < file->marked_lines->len; i++)
        read_line(parser, markers, &g_array_index(file->marked_lines, MarkedLine, i));
    for (size_t kind = 0; kind < G_N_ELEMENTS(parser->open); kind++)
        close_at_end(parser, &parser->open[kind]);
    exclusions_sort(file);
}

GArray *exclusions_in_text(Coverage *coverage, const char *name, const char *text)
{
    if (!coverage->heeds_markers)
        return NULL;
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(MarkedLine));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t number = 1; *text; number++) {
        gssize size = (gssize)strcspn(text, "\r\n");
        if (g_strstr_len(text, size, "_EXCL_") || g_strstr_len(text, size, UNREACHABLE)) {
            MarkedLine line = {number, g_utf8_make_valid(text, size), number, number};
            g_ptr_array_add(texts, (void *)line.text);
            g_array_append_val(lines, line);
        }
        text += size;
        text += *text == '\r';
        text += *text == '\n';
    }
    SourceFile file = {.name = (char *)name, .functions = functions, .marked_lines = lines};
    g_autoptr(GRegex) markers = g_regex_new(marker_pattern, 0, 0, NULL);
    read_file(&(Parser){.coverage = coverage, .file = &file}, markers);
    for (guint i = 0; i < file.exclusions->len; i++)
        g_array_index(file.exclusions, Exclusion, i).place.file = NULL;
    return file.exclusions;
}

void exclusions_read(Coverage *coverage)
{
    coverage->heeds_markers = true;
    if (coverage->evidence)
        exclusions_read(coverage->evidence);
    g_autoptr(GRegex) markers = g_regex_new(marker_pattern, 0, 0, NULL);
    g_autoptr(GPtrArray) files = coverage_reached_files(coverage);
    EACH (SourceFile, file, files) {
        if (file->marked_lines->len > 0)
            read_file(&(Parser){.coverage = coverage, .file = file}, markers);
    }
    /* A header may have nothing but templates with no instance. */
    for (guint i = 0; i < coverage->not_compiled->len; i++) {
        SourceFile *file = ((Function *)coverage->not_compiled->pdata[i])->site.place.file;
        if (file->marked_lines->len > 0 && !file->exclusions)
            read_file(&(Parser){.coverage = coverage, .file = file}, markers);
    }
}
