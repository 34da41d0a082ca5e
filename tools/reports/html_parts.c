/* The pieces that pages are made of. Each page stands alone, and loads nothing. */
#include "tools/model/text.h"
#include "tools/reports/html.h"

/* Blue and orange stay apart for the colour-blind. A browser lays out only the chunks in view. */
static const char style[] =
    ":root{color-scheme:light dark;--ran:#0072b218;--partly:#f0e44255;--never:#d55e0038;"
    "--rule:#8884}\n"
    "body{font:15px/1.4 system-ui,sans-serif;margin:1.5em}\n"
    "h1{font-size:1.4em;overflow-wrap:anywhere}h2{font-size:1.1em}\n"
    "table{border-collapse:collapse;margin:1em 0}\n"
    "th,td{padding:.2em .8em;border-bottom:1px solid var(--rule);text-align:right;"
    "white-space:nowrap;font-variant-numeric:tabular-nums}\n"
    "th:first-child,td:first-child{text-align:left;white-space:normal}\n"
    "summary{cursor:pointer}\n"
    ".chunk{font:13px/18px ui-monospace,monospace;content-visibility:auto;"
    "contain-intrinsic-size:auto 3600px}\n"
    ".chunk div{white-space:pre-wrap;padding-left:21ch;text-indent:-21ch;min-height:18px}\n"
    ".chunk a,.chunk b{display:inline-block;text-align:right;text-indent:0;font-weight:normal;"
    "user-select:none}\n"
    ".chunk a{width:6ch;opacity:.6}.chunk b{width:13ch;margin-right:2ch}\n"
    ".chunk p{margin:0 0 0 21ch;font-family:system-ui,sans-serif;font-style:italic}\n"
    ".ran{background:var(--ran)}.partly{background:var(--partly)}.never{background:var(--never)}\n"
    ":target{outline:2px solid}\n";

void html_text(FILE *out, const char *bytes, gssize size)
{
    g_autofree char *line = text_to_line(bytes, size);
    g_autofree char *escaped = g_markup_escape_text(line, -1);
    fputs(escaped, out);
}

void html_begin(FILE *out, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n<title>",
          out);
    html_text(out, title, -1);
    fprintf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>", style);
    html_text(out, title, -1);
    fputs("</h1>\n", out);
}

void html_end(FILE *out)
{
    fputs("</body>\n</html>\n", out);
}

void html_tally(FILE *out, const Tally *tally)
{
    g_autofree char *text = tally_text(tally);
    const char *class = tally->covered == tally->total ? "ran"
                        : tally->covered               ? "partly"
                                                       : "never";
    fprintf(out, "<td class=\"%s\">%s</td>", tally->total ? class : "", text);
}

void html_table(FILE *out, const char *title, const GPtrArray *columns)
{
    fprintf(out, "<table>\n<tr><th>%s</th>", title);
    for (guint i = 0; i < columns->len; i++)
        fprintf(out, "<th>%s</th>", ((const Criterion *)columns->pdata[i])->name);
    fputs("</tr>\n", out);
}

void html_row(FILE *out, const Row *row, const char *link, const GPtrArray *columns)
{
    fputs("<tr><td><a href=\"", out);
    html_text(out, link, -1);
    fputs("\">", out);
    html_text(out, row->name, -1);
    fputs("</a></td>", out);
    for (guint i = 0; i < columns->len; i++)
        html_tally(out, row_tally(row, columns->pdata[i]));
    fputs("</tr>\n", out);
}
