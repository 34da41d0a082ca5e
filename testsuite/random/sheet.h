/* Where the facts about one function are written, each a line that starts with its name. */
#ifndef RANDOM_SHEET_H
#define RANDOM_SHEET_H

#include <glib.h>
#include <stdbool.h>

struct sheet {
    const char *function;
    GString *text;
    const struct graph *graph; /* for writers that need one */
};

struct tally {
    int covered, total;
};

G_GNUC_PRINTF(2, 3) void fact(const struct sheet *sheet, const char *format, ...);
void count(struct tally *tally, bool is_covered);
void write_total(const struct sheet *sheet, const char *criterion, struct tally tally);
void write_not_measured(const struct sheet *sheet, const char *criterion);
const char *yes_or_no(bool is_true);

#endif
