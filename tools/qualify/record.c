#include "tools/qualify/record.h"

#include <string.h>

#include "tools/base/each.h"
#include "tools/base/paths.h"
#include "tools/base/sort.h"
#include "tools/base/text.h"
#include "tools/output/json.h"

#define NOTICE                                                                                     \
    "This supports a tool qualification, and is no certificate. It shows only that these rules "   \
    "held "                                                                                        \
    "or failed for these programs, with this compiler, these options and this way of running."
#define NO_COUNTS "The counters keep only whether code ran, so a count is only told from 0."

static const char *const verdicts[] = {
    [RULE_HELD] = "held", [RULE_FAILED] = "failed", [RULE_NOT_CHECKED] = "not checked"};

static guint count_rules(const GPtrArray *subjects, RuleVerdict verdict)
{
    guint count = 0;
    EACH (const Subject, subject, subjects)
        EACH (const Rule, rule, subject->rules)
            count += rule_verdict(subject, rule) == verdict;
    return count;
}

bool has_passed(const GPtrArray *subjects)
{
    return count_rules(subjects, RULE_FAILED) == 0 && count_rules(subjects, RULE_HELD) > 0;
}

typedef void DigestVisitor(const char *name, const char *digest, void *data);

/* Those files of the installation, at or below `part`, that a build or a report can use. */
static void visit_installed(const char *part, DigestVisitor *visit, void *data)
{
    g_autofree char *path = installed_path(part);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autoptr(GMappedFile) file = folder ? NULL : g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    g_autofree char *digest = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
    if (digest)
        visit(part, digest, data);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (!g_str_equal(part, "lib") || g_str_has_prefix(name, "blkflow") ||
            g_str_has_prefix(name, "librtblk"))
            g_ptr_array_add(parts, g_build_filename(part, name, NULL));
    g_ptr_array_sort(parts, compare_texts);
    EACH (const char, below, parts)
        visit_installed(below, visit, data);
}

static void visit_tool(DigestVisitor *visit, void *data)
{
    visit_installed("bin/blkflow", visit, data);
    visit_installed("include/blkflow.h", visit, data);
    visit_installed("lib", visit, data);
}

static char *digest_of(const Subject *subject)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject->source, -1);
}

static void write_field(const char *name, const char *value, FILE *out)
{
    g_autofree char *shown = value ? text_to_line(value, -1) : NULL;
    if (shown && *shown)
        fprintf(out, "%-9s %s\n", name, shown);
}

static void write_setup(const Setup *setup, FILE *out)
{
    g_autofree char *flags = words_as_script(setup->flags);
    g_autofree char *compiler = words_as_script(setup->compiler);
    write_field("tool", "blkflow " BLKFLOW_VERSION, out);
    write_field("compiler", compiler, out);
    write_field("version", setup->version, out);
    write_field("options", flags, out);
    write_field("run", setup->run, out);
    write_field("writer", setup->writer, out);
    write_field("prepare", setup->prepare, out);
    fputc('\n', out);
}

static void write_check(const Subject *subject, const Check *check, FILE *out)
{
    g_autofree char *found = text_to_line(check->found, -1);
    fprintf(out, "    %s.c:%d: %s%s%s%s ", subject->name, check->line, check->test ? "in " : "",
            check->test ? check->test : "", check->test ? " " : "", check->kind);
    if (check->holds)
        fprintf(out, "is %s\n", found);
    else
        fprintf(out, "is %s, but must be %s\n", found, check->expected);
}

static void write_rule(const Subject *subject, const Rule *rule, bool in_full, FILE *out)
{
    RuleVerdict verdict = rule_verdict(subject, rule);
    fprintf(out, "%-12s %s", verdict == RULE_FAILED ? "FAILED" : verdicts[verdict], rule->name);
    if (rule->lacks)
        fprintf(out, ": needs %s", rule->lacks);
    fputc('\n', out);
    if (in_full)
        fprintf(out, "    %s (%s)\n", rule->text, rule->page);
    EACH (const Check, check, rule->checks)
        if (check->found && (in_full || !check->holds))
            write_check(subject, check, out);
}

static void write_rules(const GPtrArray *subjects, bool in_full, FILE *out)
{
    EACH (const Subject, subject, subjects) {
        if (subject->problem)
            fprintf(out, "%s.c: %s; see %s/steps.log\n", subject->name, subject->problem,
                    subject->name);
        EACH (const Rule, rule, subject->rules)
            write_rule(subject, rule, in_full, out);
    }
}

static void write_verdict(const Setup *setup, const GPtrArray *subjects, FILE *out)
{
    guint held = count_rules(subjects, RULE_HELD);
    fprintf(out, "%s: %u rule%s held, %u failed, %u not checked.\n",
            has_passed(subjects) ? "Passed" : "FAILED", held, plural(held),
            count_rules(subjects, RULE_FAILED), count_rules(subjects, RULE_NOT_CHECKED));
    fputs(setup->has_counts ? NOTICE "\n" : NO_COUNTS "\n" NOTICE "\n", out);
}

void write_summary(const Setup *setup, const GPtrArray *subjects, FILE *out)
{
    write_setup(setup, out);
    write_rules(subjects, false, out);
    fputc('\n', out);
    write_verdict(setup, subjects, out);
}

static void write_digest(const char *name, const char *digest, void *out)
{
    fprintf(out, "%s  %s\n", digest, name);
}

void write_record(const Setup *setup, const GPtrArray *subjects, FILE *out)
{
    write_setup(setup, out);
    write_verdict(setup, subjects, out);
    fputc('\n', out);
    write_rules(subjects, true, out);
    fputs("\nSHA-256 of the programs:\n", out);
    EACH (const Subject, subject, subjects) {
        g_autofree char *digest = digest_of(subject);
        if (subject->is_tried)
            fprintf(out, "%s  %s/%s.c\n", digest, subject->name, subject->name);
    }
    fputs("\nSHA-256 of the installation:\n", out);
    visit_tool(write_digest, out);
}

static void put_words(json_object *object, const char *key, char *const *words)
{
    json_object *list = put_list(object, key);
    for (; *words; words++) {
        g_autofree char *word = text_to_utf8(*words, -1);
        append_text(list, word);
    }
}

static void append_digest(const char *name, const char *digest, void *list)
{
    json_object *file = append_object(list);
    put_bytes(file, "file", name);
    put_text(file, "sha256", digest);
}

static void append_rule(json_object *rules, const Subject *subject, const Rule *rule)
{
    json_object *object = append_object(rules);
    put_text(object, "rule", rule->name);
    put_text(object, "verdict", verdicts[rule_verdict(subject, rule)]);
    put_text(object, "needs", rule->lacks);
    put_text(object, "text", rule->text);
    put_text(object, "page", rule->page);
    put_text(object, "program", subject->name);
    json_object *checks = put_list(object, "checks");
    EACH (const Check, check, rule->checks) {
        json_object *entry = append_object(checks);
        put_number(entry, "line", check->line);
        put_text(entry, "test", check->test);
        put_text(entry, "kind", check->kind);
        put_text(entry, "expected", check->expected);
        put_bytes(entry, "found", check->found);
        put_flag(entry, "holds", check->holds);
    }
}

void write_json_record(const Setup *setup, const GPtrArray *subjects, FILE *out)
{
    json_object *result = new_result();
    put_flag(result, "passed", has_passed(subjects));
    put_text(result, "notice", NOTICE);
    put_text(result, "blkflow", BLKFLOW_VERSION);
    put_words(result, "compiler", setup->compiler);
    put_bytes(result, "compiler_version", setup->version);
    put_words(result, "options", setup->flags);
    put_bytes(result, "run", setup->run);
    put_text(result, "writer", setup->writer);
    put_text(result, "prepare", setup->prepare);
    put_flag(result, "compares_counts", setup->has_counts);
    json_object *rules = put_list(result, "rules"), *programs = put_list(result, "programs");
    EACH (const Subject, subject, subjects) {
        EACH (const Rule, rule, subject->rules)
            append_rule(rules, subject, rule);
        if (!subject->is_tried)
            continue;
        g_autofree char *digest = digest_of(subject);
        json_object *program = append_object(programs);
        put_text(program, "program", subject->name);
        put_text(program, "sha256", digest);
        put_bytes(program, "problem", subject->problem);
    }
    visit_tool(append_digest, put_list(result, "installation"));
    print_result(result, out);
}
