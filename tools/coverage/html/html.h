/* What the files of the HTML report share.
 *
 * The pages hold their tables and source as plain HTML, so they can be read where scripts are
 * blocked. The scripts add the rest from data in the page, and from a file of gaps beside it. Every
 * text of the user's goes through put_markup or data_text, and the scripts never take text for
 * HTML.
 */
#ifndef BLKFLOW_HTML_HTML_H
#define BLKFLOW_HTML_HTML_H

#include "tools/coverage/reports/report.h"
#include "tools/output/markup.h"

typedef struct {
    const Report *report;
    const GPtrArray *columns; /* Criterion */
    const GPtrArray *ends;    /* CouplingEnd; NULL for the index */
    FILE *out;
    const char *to_folder; /* the URL of the folder with the files' pages; empty, or with a slash */
    const char *to_index;
    const SourceFile *file; /* NULL unless it is the page of one */
} Page;

/* parts.c */

/* The name of the file's page and of its script of gaps, without an extension. The caller frees it.
 */
char *page_key(const SourceFile *file);
/* False for NULL too. */
bool has_page(const Page *page, const SourceFile *file);

/* Writes all up to the page's own content, which goes into a `main` of the class `kind`. */
void html_begin(const Page *page, const char *title, const char *kind);
void html_end(const Page *page);

void html_tally(const Page *page, const Tally *tally);
/* The row's figures, in large. */
void html_cards(const Page *page, const Row *row);

/* A table that can be sorted and searched. A row's children follow it, one level deeper. */
void html_begin_tree(const Page *page, const char *title);
void html_begin_row(const Page *page, const char *kind, int depth);
/* Ends the cell of the name, and adds the figures. */
void html_end_row(const Page *page, const Row *row);
void html_function_rows(const Page *page, const SourceFile *file, int depth);
void html_end_tree(const Page *page);

/* A link to the line, or just the text if the report has no page for its file. */
void html_link(const Page *page, const Place *place, const char *text);

/* index.c, gap_page.c and source.c */
void html_index(const Page *page);
void html_gap_page(const Page *page);
void html_source(const Page *page);

/* index.c: the file's path in the tree, which leaves out the directory that all files share. */
const char *html_tree_path(const Page *page, const SourceFile *file);

/* advice.c */
void html_advice(const Page *page);

/* notices.c: the gates, crashes and warnings. */
void html_notices(const Page *page);
/* The runs that a signal ended, as an array of CountedRun * for each signal and place. With a
 * `file`, only those in it. The caller frees them. */
GPtrArray *crashes_by_place(const Coverage *coverage, const SourceFile *file);
/* Of one of those arrays. The caller frees it. */
char *crashes_summary(const GPtrArray *runs);

/* data.c: script elements with JSON. data.js says what they hold. */
void html_function_data(const Page *page, const Function *function);
void html_file_data(const Page *page);
void html_test_names(const Coverage *coverage, FILE *out);

/* coupling_data.c: one more such element, if the file has ends. Adds the TestSets that it names. */
void html_coupling_data(const Page *page, GArray *sets);

/* gap_data.c */

enum {
    /* A function that lacks more paths gets only its shortest: all of Duktape's would take 55 MB.
     */
    MOST_PATHS_LISTED = 100
};

/* The Gaps that the report lists for the function, in any file. The caller frees them. */
GArray *html_function_gaps(const Page *page, const Criterion *criterion, const Function *function);
/* The script with the gaps in the page's file. */
void html_gap_data(const Page *page);

#endif
