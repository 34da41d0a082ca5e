/* A table has no ends of statements, so they are found here by their brackets and semicolons. */
#include "tools/coverage/listings/excerpts.h"

#include <string.h>

#include "tools/base/text.h"
#include "tools/coverage/listings/listing.h"

enum {
    MOST_BYTES_SCANNED = 2000
};

struct Excerpts {
    int width;
    GHashTable *listings; /* SourceFile to Listing, or to NULL */
    GRegex *token, *head;
};

static void free_listing(void *listing)
{
    if (listing)
        listing_free(listing);
}

Excerpts *excerpts_new(int width)
{
    static const char token[] = "(?:\\s|/\\*.*?\\*/|//[^\\r\\n]*|\\\\\\R)+()|"
                                "\"(?:\\\\.|[^\"\\\\])*\"|'(?:\\\\.|[^'\\\\])*'|\\w+|::|.";
    Excerpts excerpts = {
        width,
        g_hash_table_new_full(NULL, NULL, NULL, free_listing),
        g_regex_new(token, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL),
        g_regex_new("^(?:(if|while|for|switch)|do|else)\\b", G_REGEX_RAW, 0, NULL),
    };
    return g_memdup2(&excerpts, sizeof excerpts);
}

void excerpts_free(Excerpts *excerpts)
{
    g_hash_table_unref(excerpts->listings);
    g_regex_unref(excerpts->token);
    g_regex_unref(excerpts->head);
    g_free(excerpts);
}

/* Sets `end` to that of the file. */
static const ListingLine *line_at(Excerpts *excerpts, const Place *place, const char **end)
{
    if (!g_hash_table_contains(excerpts->listings, place->file))
        g_hash_table_insert(excerpts->listings, place->file,
                            listing_of(place->file, place->file->path, NULL));
    const Listing *listing = g_hash_table_lookup(excerpts->listings, place->file);
    if (!listing)
        return NULL;
    gsize size;
    const char *content = g_bytes_get_data(listing->content, &size);
    *end = content + size;
    return listing_line(listing, place->line);
}

static char *shortened(const Excerpts *excerpts, const char *bytes, size_t size)
{
    g_autofree char *text = g_strstrip(text_to_line(bytes, (gssize)size));
    bool cut = g_utf8_strlen(text, -1) > excerpts->width;
    if (cut)
        *g_utf8_offset_to_pointer(text, excerpts->width) = '\0';
    return g_strconcat(text, cut ? "..." : "", NULL);
}

char *excerpt_text(const Excerpts *excerpts, const char *text)
{
    return shortened(excerpts, text, strlen(text));
}

char *excerpt_line(Excerpts *excerpts, const Place *place)
{
    const char *end;
    const ListingLine *line = line_at(excerpts, place, &end);
    return line ? shortened(excerpts, line->text, line->size) : NULL;
}

/* How far the tokens of a piece of code have come. */
typedef struct {
    bool is_head;
    int depth;
    int open_questions;
    int outer_tokens; /* outside brackets, where a pair of these counts as one */
    bool is_call;     /* so far it is NAME(...) */
} Scan;

/* A macro that stands for a statement, or for the head of one, needs no semicolon. */
static bool ends_before(Scan *scan, char first)
{
    scan->depth += (first == '(' || first == '[' || first == '{') -
                   (first == ')' || first == ']' || first == '}');
    return scan->depth < 0 ||
           (scan->is_call && (first == '{' || first == '_' || g_ascii_isalpha(first)));
}

static bool ends_behind(Scan *scan, char mark)
{
    scan->is_call = scan->depth == 0 && ++scan->outer_tokens == 2 && mark == ')';
    if (scan->depth > 0)
        return false;
    scan->open_questions += (mark == '?') - (mark == ':');
    return mark == ';' || scan->open_questions < 0 || (scan->is_head && mark == ')');
}

/* Copies the code with a space for each gap, and moves the extent's end back to where it ends. */
static void copy_code(const Excerpts *excerpts, Extent *extent, GString *out)
{
    g_autoptr(GMatchInfo) match = NULL;
    Scan scan = {.is_head = extent->is_head};
    g_regex_match_full(excerpts->token, extent->start, extent->end - extent->start, 0, 0, &match,
                       NULL);
    for (int from, to; g_match_info_fetch_pos(match, 0, &from, &to);
         g_match_info_next(match, NULL)) {
        const char *token = extent->start + from;
        if (g_match_info_get_match_count(match) > 1) {
            g_string_append_c(out, ' ');
            continue;
        }
        if (ends_before(&scan, *token))
            return;
        g_string_append_len(out, token, to - from);
        extent->end = extent->start + to;
        if (ends_behind(&scan, (char)(to - from == 1 ? *token : '\0')))
            return;
    }
}

char *excerpt_code(Excerpts *excerpts, const Place *place, Extent *extent)
{
    const char *end;
    const ListingLine *line = line_at(excerpts, place, &end);
    *extent = (Extent){0};
    if (!line || place->column - 1 >= line->size)
        return NULL;
    const char *start = line->text + place->column - 1;
    gssize size = MIN(end - start, MOST_BYTES_SCANNED);
    g_autoptr(GMatchInfo) match = NULL;
    *extent = (Extent){start, start + size,
                       g_regex_match_full(excerpts->head, start, size, 0, 0, &match, NULL)};
    if (extent->is_head && g_match_info_get_match_count(match) == 1)
        return g_match_info_fetch(match, 0);
    g_autoptr(GString) code = g_string_new(NULL);
    copy_code(excerpts, extent, code);
    return shortened(excerpts, code->str, code->len);
}
