/* The overrides of each class as text, CSV and JSON; doc/graphs.md lists the keys. */
#include "tools/base/text.h"
#include "tools/coverage/graphs/overrides.h"
#include "tools/coverage/reports/json_values.h"
#include "tools/coverage/reports/summaries.h"
#include "tools/output/csv.h"
#include "tools/output/table.h"

#define NO_CALL "no virtual call"

static void print_class(const Overrides *overrides, const OverridingClass *class, FILE *out)
{
    Table *table = table_new("lllll");
    table_cells(table, "override,state,called at,in,tests");
    EACH_ELEMENT (const Override, override, class->overrides) {
        table_take(table, text_to_line(override->function->name, -1));
        if (override->calls->len == 0)
            table_cells(table, "-," NO_CALL ",,");
        EACH_ELEMENT (const Partner, call, override->calls) {
            if (call_index > 0)
                table_take(table, g_strdup(""));
            table_cells(table, standing_word(call->standing));
            table_take(table, place_title(&call->site->place));
            table_take(table, text_to_line(call->end->function, -1));
            table_take(table, tests_summary(overrides->coverage, call->site->tests, false));
        }
    }
    g_autofree char *title = class_title(class);
    fprintf(out, "%s\n", title);
    table_print(table, out);
}

bool write_overrides_table(const Overrides *overrides, FILE *out, G_GNUC_UNUSED GError **error)
{
    EACH (const OverridingClass, class, overrides->classes) {
        fputs(class_index ? "\n" : "", out);
        print_class(overrides, class, out);
    }
    if (overrides->classes->len == 0)
        fputs("No class has a virtual method.\n", out);
    if (overrides->remark)
        fprintf(out, "\n%s\n", overrides->remark);
    return true;
}

static void print_rows(const Overrides *overrides, const Override *override, FILE *out)
{
    EACH_ELEMENT (const Partner, call, override->calls) {
        const Place *place = &call->site->place;
        g_autofree char *tests = tests_summary(overrides->coverage, call->site->tests, true);
        put_csv(override->function->class_name, ",", out);
        put_csv(override->function->name, ",", out);
        put_csv(place->file->name, ",", out);
        fprintf(out, "%u,%u,", place->line, place->column);
        put_csv(call->end->function, ",", out);
        put_csv(standing_word(call->standing), ",", out);
        put_csv(tests, "\r\n", out);
    }
}

bool write_overrides_csv(const Overrides *overrides, FILE *out, G_GNUC_UNUSED GError **error)
{
    fputs("class,override,file,line,column,caller,state,tests\r\n", out);
    EACH (const OverridingClass, class, overrides->classes)
        EACH_ELEMENT (const Override, override, class->overrides)
            print_rows(overrides, override, out);
    return true;
}

static void put_override(json_object *object, const Overrides *overrides, const Override *override)
{
    put_text(object, "function", override->function->name);
    put_place(object, &override->function->site.place, NULL);
    json_object *calls = put_list(object, "calls");
    EACH_ELEMENT (const Partner, partner, override->calls)
        put_partner(append_object(calls), overrides->coverage, partner);
}

bool write_overrides_json(const Overrides *overrides, FILE *out, G_GNUC_UNUSED GError **error)
{
    json_object *top = new_result();
    put_text(top, "kind", "overrides");
    json_object *classes = put_list(top, "classes");
    EACH (const OverridingClass, class, overrides->classes) {
        json_object *object = append_object(classes);
        put_text(object, "class", class->name);
        put_texts(object, "bases", class->bases);
        put_number(object, "covered", class->tally.covered);
        put_number(object, "total", class->tally.total);
        json_object *list = put_list(object, "overrides");
        EACH_ELEMENT (const Override, override, class->overrides)
            put_override(append_object(list), overrides, override);
    }
    put_text(top, "remark", overrides->remark);
    print_result(top, out);
    return true;
}
