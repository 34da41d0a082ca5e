/* Whatever stands between the hunks is passed over, since patches come in mails and commits. */
#include "tools/changes/patch.h"

#include <string.h>

#include "tools/model/text.h"

/* Editors and mail drop the empty lines at the end of the last hunk. */
enum {
    MOST_LINES_DROPPED = 3
};

typedef struct {
    const char *name;
    char **lines;
    guint next;
    GPtrArray *patch;
    PatchedFile *file; /* NULL for one that was deleted */
    bool has_header;
} Parser;

static void clear_line(void *line)
{
    g_free(((PatchLine *)line)->text);
}

static void free_file(void *data)
{
    PatchedFile *file = data;
    g_free(file->path);
    g_clear_pointer(&file->lines, g_array_unref);
    g_free(file);
}

PatchedFile *patch_add_file(GPtrArray *patch, char *path)
{
    PatchedFile *file = g_new0(PatchedFile, 1);
    file->path = path;
    g_ptr_array_add(patch, file);
    return file;
}

/* About the line that was taken last. */
static bool refuse(const Parser *parser, const char *problem, GError **error)
{
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s:%u: %s", parser->name, parser->next,
                problem);
    return false;
}

/* An odd name is quoted as in C. A time may follow, behind a tab or the spaces made of one. */
static char *read_path(const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^\\s*(?|\"((?:\\\\.|[^\"\\\\])*)\"|(.*?)(?:\\t|\\s+\\d{4}-\\d\\d-\\d\\d |\\s*$))", text,
        G_REGEX_RAW, 0);
    const char *path = parts[0] && parts[1] ? parts[1] : "";
    return text[strspn(text, " \t")] == '"' ? g_strcompress(path) : g_strdup(path);
}

static void start_file(Parser *parser, const char *text)
{
    g_autofree char *path = read_path(text);
    parser->has_header = true;
    parser->file = NULL;
    if (g_str_equal(path, "/dev/null"))
        return;
    parser->file = patch_add_file(parser->patch, g_steal_pointer(&path));
    parser->file->lines = g_array_new(false, false, sizeof(PatchLine));
    g_array_set_clear_func(parser->file->lines, clear_line);
}

/* Without -N, `diff -r` says no more of a new file than "Only in DIRECTORY: NAME". */
static void add_lone_file(Parser *parser, const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple("^Only in (.*?): (.+)", text, G_REGEX_RAW, 0);
    if (g_strv_length(parts) > 2)
        patch_add_file(parser->patch, g_build_filename(parts[1], parts[2], NULL));
}

static guint64 number_in(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits && *digits ? g_ascii_strtoull(digits, NULL, 10) : 1;
}

static bool read_hunk(Parser *parser, const GMatchInfo *head, GError **error)
{
    guint64 old = number_in(head, 1), number = number_in(head, 2), new = number_in(head, 3);
    GArray *lines = parser->file ? parser->file->lines : NULL;
    if (lines && lines->len &&
        new &&g_array_index(lines, PatchLine, lines->len - 1).number >= number)
        return refuse(parser, "this hunk starts ahead of the end of the last one", error);
    while ((old || new) && parser->lines[parser->next]) {
        const char *text = parser->lines[parser->next++];
        if (*text == '\\')
            continue;
        bool is_old = *text != '+', is_new = *text != '-';
        if (!strchr(" +-", *text) || (is_old && !old--) || (is_new && !new --))
            return refuse(parser, "this line does not fit the counts in the head of its hunk",
                          error);
        if (lines && is_new) {
            PatchLine line = {(uint32_t)number++, !is_old, g_strdup(text + (*text != '\0'))};
            g_array_append_val(lines, line);
        }
    }
    return (old == new &&new <= MOST_LINES_DROPPED) ||
           refuse(parser, "the patch ends in the middle of a hunk", error);
}

static bool read_lines(Parser *parser, GError **error)
{
    g_autoptr(GRegex) head =
        g_regex_new("^@@\\s+-\\d+(?:,(\\d{1,9}))?\\s+\\+(\\d{1,9})(?:,(\\d{1,9}))?\\s+@@",
                    G_REGEX_RAW, 0, NULL);
    for (bool follows_hunk = false; parser->lines[parser->next];) {
        const char *text = parser->lines[parser->next++];
        g_autoptr(GMatchInfo) match = NULL;
        bool is_hunk = g_regex_match(head, text, 0, &match);
        if (is_hunk && !parser->has_header)
            return refuse(parser, "this hunk has no '+++ FILE' line ahead of it", error);
        if (is_hunk && !read_hunk(parser, match, error))
            return false;
        if (g_str_has_prefix(text, "+++") && g_ascii_isspace(text[3]))
            start_file(parser, text + 3);
        else if (g_str_has_prefix(text, "Only in "))
            add_lone_file(parser, text);
        else if (!is_hunk && g_str_has_prefix(text, "@@"))
            return refuse(parser, "this is not the head of a hunk of a unified diff", error);
        else if (follows_hunk && *text == '+')
            return refuse(parser, "the hunk has more lines than its head says", error);
        follows_hunk = is_hunk || (follows_hunk && strchr(" \\", *text));
    }
    return true;
}

GPtrArray *patch_parse(const char *name, const char *text, gsize size, GError **error)
{
    g_auto(GStrv) lines = text_lines(name, text, size, error);
    if (!lines)
        return NULL;
    g_autoptr(GPtrArray) patch = g_ptr_array_new_with_free_func(free_file);
    Parser parser = {name, lines, .patch = patch};
    if (!read_lines(&parser, error))
        return NULL;
    /* git needs no hunk for a change of name or mode. */
    bool is_blank = true, is_from_git = false;
    for (char **line = lines; *line; line++) {
        is_blank &= !(*line)[strspn(*line, " \t")];
        is_from_git |= g_str_has_prefix(*line, "diff --git ");
    }
    if (parser.has_header || patch->len > 0 || is_blank || is_from_git)
        return g_steal_pointer(&patch);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                "%s is not a unified diff: no line starts with '+++ FILE'; make one with 'diff -u' "
                "or 'git diff --no-color'",
                name);
    return NULL;
}
