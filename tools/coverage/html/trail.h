/* A trail is a titled, ordered list of places with a short text each, such as the steps of a path.
 * trail.js shows one in the source. Its link holds all of it, so no page has to know of it. */
#ifndef BLKFLOW_HTML_TRAIL_H
#define BLKFLOW_HTML_TRAIL_H

#include "tools/coverage/html/html.h"

typedef struct {
    Place place; /* has a file, which need not have a page */
    char *text;
} TrailStep;

/* An empty array of TrailStep. The caller frees it. */
GArray *trail_new(void);
void trail_add(GArray *trail, Place place, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The steps of a path; those of a du-path go from its definition to its use. The caller frees them.
 */
GArray *trail_of_path(const Function *function, const Path *path);

/* Writes `text` as a link that opens the trail at its first step in a file with a page. Without
 * such a step it writes just the text. */
void html_trail_link(const Page *page, const char *title, const GArray *trail, const char *text);

/* The step as a JSON list: what data_place writes, and the text. */
void data_step(GString *json, const Page *page, const TrailStep *step, const SourceFile *implied);

#endif
