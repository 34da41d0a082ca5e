/* What is excused, for the record of evidence. */
#include "tools/base/text.h"
#include "tools/coverage/criteria/scope.h"
#include "tools/coverage/reports/evidence.h"

guint count_excused(const Coverage *coverage, const Criterion *criterion)
{
    guint count = 0;
    for (guint i = 0; criterion->per_line && i < coverage->files->len; i++)
        EACH_ELEMENT (const Site, line, ((const SourceFile *)coverage->files->pdata[i])->lines)
            count += is_changed(NULL, line) && !line_is_in_scope(line);
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Requirement));
    EACH (const Function, function, coverage->functions) {
        if (criterion->per_line || !has_narrow_scope(criterion, function))
            continue;
        list_requirements(criterion, function, list);
        EACH_ELEMENT (const Requirement, each, list)
            count += each->site->place.file->selected && is_changed(function, each->site) &&
                     exclusion_applies(NULL, criterion, function, each);
    }
    return count;
}

static void print_requirement(const ExcusedRequirement *excused, FILE *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_place(text, &excused->requirement.site->place, &(Place){0});
    g_string_append_printf(text, " [%s] ", excused->criterion->name);
    if (excused->requirement.covered)
        g_string_append(text, "COVERED AFTER ALL");
    else
        excused->requirement.describe(&excused->requirement, excused->function, text);
    g_autofree char *line = text_to_line(text->str, -1);
    fprintf(out, "    excuses  %s\n", line);
}

void print_excuse_in_full(const Excuse *excuse, FILE *out)
{
    const Exclusion *exclusion = excuse->exclusion;
    g_autofree char *title =
        exclusion->gap
            ? g_strdup_printf("%s, for %s in '%s'", exclusion->marker, exclusion->gap,
                              exclusion->function->name)
            : g_strdup_printf(
                  "%s:%u, the marker %s%s", exclusion->place.file->name, exclusion->place.line,
                  exclusion->marker,
                  exclusion->kind == EXCLUDES_CHOSEN ? "" : ", which holds for all criteria");
    g_autofree char *line = text_to_line(title, -1);
    g_autofree char *reason =
        text_to_line(exclusion->reason ? exclusion->reason : "NONE IS GIVEN", -1);
    fprintf(out, "%s\n    reason   %s\n", line, reason);
    EACH_ELEMENT (const ExcusedRequirement, excused, excuse->requirements)
        print_requirement(excused, out);
}
