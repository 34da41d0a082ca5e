/* The page that lists gaps. Its address names a criterion and a scope, and gap_list.js loads the
 * gaps of the files that it needs. For that the page has a catalogue of them. */
#include "tools/base/text.h"
#include "tools/coverage/html/arrays.h"

static void put_criteria(GString *json)
{
    data_open(json);
    for (size_t i = 0; i < criterion_count; i++) {
        data_open(json);
        data_text(json, criteria[i].name);
        data_text(json, criteria[i].meaning);
        data_number(json, criteria[i].per_line);
        data_number(json, criteria[i].style == GAPS_SHORTEST_PATHS ? MOST_PATHS_LISTED : 0);
        data_close(json);
    }
    data_close(json);
}

/* The classes of the functions with a record in the file, and the pages that have their names. */
static void put_owners(GString *json, const SourceFile *file)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    data_open(json);
    EACH (const Function, function, file->functions)
        if (function->class_name && g_hash_table_add(known, (void *)function->class_name))
            data_text(json, function->class_name);
    data_close(json);
    data_open(json);
    EACH (const Function, function, file->functions)
        if (g_hash_table_add(known, function->site.place.file)) {
            g_autofree char *key = page_key(function->site.place.file);
            data_text(json, key);
        }
    data_close(json);
}

static void put_file(GString *json, const Page *page, const SourceFile *file)
{
    const Row *row = page->report->figures->rows[BY_FILE]->pdata[file->index];
    g_autofree char *key = page_key(file);
    g_autofree char *path =
        g_strconcat(html_tree_path(page, file), file->age ? " (older version)" : "", NULL);
    g_autofree char *shown = text_to_line(path, -1);
    g_autoptr(GString) lacks = g_string_new(NULL);
    for (size_t i = 0; i < criterion_count; i++) {
        const Tally *tally = row_tally(row, &criteria[i]);
        bool has_gaps = tally->covered < tally->total || tally->unmeasured || tally->infinite;
        g_string_append_c(lacks, has_gaps ? '1' : '0');
    }
    data_open(json);
    data_text(json, key);
    data_text(json, shown);
    data_text(json, lacks->str);
    put_owners(json, file);
    data_close(json);
}

void html_gap_page(const Page *page)
{
    g_autoptr(GString) json = g_string_new("[");
    put_criteria(json);
    EACH (const SourceFile, file, page->report->coverage->files)
        put_file(json, page, file);
    html_begin(page, "Gaps", "index");
    fputs("<noscript><p class=\"notice warning\">This list needs scripts. "
          "<code>blkflow-analyze --missing CRITERION</code> prints it too.</p></noscript>\n"
          "<div id=\"gap-list\"></div>\n<script type=\"application/json\" id=\"catalogue\">",
          page->out);
    data_print(json, "</script>\n", page->out);
    html_end(page);
}
