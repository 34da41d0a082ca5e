#include "tools/qualify/subjects.h"

#include <string.h>

#include "tools/base/each.h"
#include "tools/output/embedded.h"

/* clang-format off */
#define PROGRAMS(X) \
    X(statements) X(blocks) X(decisions) X(flow) X(coupling) X(tests) X(processes) X(classes)
/* clang-format on */

#define EMBED_PROGRAM(name) EMBED(qualify_##name, "tools/qualify/programs/" #name ".c.in");
PROGRAMS(EMBED_PROGRAM)
EMBED_PROGRAM(driver)
EMBED(qualify_header, "tools/qualify/programs/driver.h.in");

const char *const driver_source = qualify_driver, *const driver_header = qualify_header;

static void check_free(void *data)
{
    Check *check = data;
    g_free(check->test);
    g_free(check->kind);
    g_free(check->expected);
    g_free(check->found);
    g_free(check);
}

static void rule_free(void *data)
{
    Rule *rule = data;
    g_free(rule->name);
    g_free(rule->need);
    g_free(rule->page);
    g_free(rule->text);
    g_ptr_array_unref(rule->checks);
    g_free(rule);
}

static void subject_free(void *data)
{
    Subject *subject = data;
    g_strfreev(subject->lines);
    g_ptr_array_unref(subject->rules);
    g_free(subject->problem);
    g_free(subject);
}

static Rule *rule_new(const char *comment)
{
    g_auto(GStrv) words = g_strsplit(comment, " ", 4);
    g_assert(g_strv_length(words) == 4);
    Rule rule = {.name = g_strdup(words[0]),
                 .need = g_strdup(words[1]),
                 .page = g_strdup(words[2]),
                 .text = g_strdup(words[3]),
                 .checks = g_ptr_array_new_with_free_func(check_free)};
    return g_memdup2(&rule, sizeof rule);
}

static void add_checks(Rule *rule, const char *comment, int line)
{
    g_auto(GStrv) texts = g_strsplit(comment, "; ", -1);
    for (char **text = texts; *text; text++) {
        guint skipped = g_str_has_prefix(*text, "in ") ? 2 : 0;
        g_auto(GStrv) words = g_strsplit(*text, " ", (int)skipped + 2);
        g_assert(g_strv_length(words) == skipped + 2);
        Check check = {.line = line,
                       .test = skipped ? g_strdup(words[1]) : NULL,
                       .kind = g_strdup(words[skipped]),
                       .expected = g_strdup(words[skipped + 1])};
        g_ptr_array_add(rule->checks, g_memdup2(&check, sizeof check));
    }
}

/* The text of the comment from `start` on, as one line. */
static char *comment_at(const char *start)
{
    g_autofree char *text = g_strndup(start, strstr(start, "*/") - start);
    g_auto(GStrv) pieces = g_regex_split_simple("\\n( \\*)? *", text, 0, 0);
    return g_strstrip(g_strjoinv(" ", pieces));
}

static Subject *subject_new(const char *name, const char *source)
{
    Subject subject = {.name = name,
                       .source = source,
                       .lines = g_strsplit(source, "\n", -1),
                       .rules = g_ptr_array_new_with_free_func(rule_free)};
    int line = 1;
    for (const char *at = source; *at; line += *at++ == '\n') {
        bool is_rule = g_str_has_prefix(at, "/*rule ");
        if (!is_rule && !g_str_has_prefix(at, "/*= "))
            continue;
        g_autofree char *comment = comment_at(strchr(at, ' '));
        if (is_rule)
            g_ptr_array_add(subject.rules, rule_new(comment));
        else
            add_checks(subject.rules->pdata[subject.rules->len - 1], comment, line);
    }
    return g_memdup2(&subject, sizeof subject);
}

GPtrArray *subjects_new(void)
{
    GPtrArray *subjects = g_ptr_array_new_with_free_func(subject_free);
#define ADD_PROGRAM(name) g_ptr_array_add(subjects, subject_new(#name, qualify_##name));
    PROGRAMS(ADD_PROGRAM)
    return subjects;
}

char *subject_label(const Subject *subject, int line)
{
    bool is_there = line >= 1 && (guint)line <= g_strv_length(subject->lines);
    const char *text = is_there ? subject->lines[line - 1] : "";
    return g_regex_match_simple("^/\\*[a-z]\\*/", text, 0, 0) ? g_strndup(text + strlen("/*"), 1)
                                                              : g_strdup_printf("%d", line);
}

/* A rule with no evidence has not held. */
RuleVerdict rule_verdict(const Subject *subject, const Rule *rule)
{
    if (rule->lacks)
        return RULE_NOT_CHECKED;
    bool holds = !subject->problem && rule->checks->len > 0;
    EACH (const Check, check, rule->checks)
        holds &= check->holds;
    return holds ? RULE_HELD : RULE_FAILED;
}
