/* The programs with known results, and the rules and checks that their comments state.
 * programs/driver.h.in has the notation. To add a program, write it and give it a row in
 * subjects.c. */
#ifndef BLKFLOW_QUALIFY_SUBJECTS_H
#define BLKFLOW_QUALIFY_SUBJECTS_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int line;
    char *test; /* that the report is limited to, or NULL */
    char *kind, *expected;
    char *found; /* NULL until it has been made */
    bool holds;
} Check;

typedef struct {
    char *name, *need, *page, *text;
    const char *lacks; /* why it is not checked, or NULL */
    GPtrArray *checks;
} Rule;

typedef struct {
    const char *name, *source;
    char **lines;
    GPtrArray *rules;
    bool is_tried;
    char *problem; /* why it gave no report, or wrong results; NULL if none */
} Subject;

/* All of them, in an array that owns them. */
GPtrArray *subjects_new(void);

/* The letter that names this line, or else its number. The caller frees it. */
char *subject_label(const Subject *subject, int line);

typedef enum {
    RULE_HELD,
    RULE_FAILED,
    RULE_NOT_CHECKED,
} RuleVerdict;

RuleVerdict rule_verdict(const Subject *subject, const Rule *rule);

/* The files that each program is built with. */
extern const char *const driver_source, *const driver_header;

#endif
