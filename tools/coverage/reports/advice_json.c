/* doc/next.md lists the keys. */
#include "tools/coverage/reports/advice.h"
#include "tools/output/json.h"

static json_object *put_site(json_object *object, const Site *site)
{
    put_bytes(object, "file", site->place.file->absolute);
    put_number(object, "line", site->place.line);
    put_number(object, "column", site->place.column);
    return object;
}

static json_object *new_value(const Input *input)
{
    if (input->kind == VALUE_POINTER)
        return input->value ? json_object_new_string("non-null") : json_object_new_int(0);
    return input->kind == VALUE_SIGNED ? json_object_new_int64((int64_t)input->value)
                                       : json_object_new_uint64(input->value);
}

static void put_inputs(json_object *object, const Advice *entry)
{
    json_object *inputs = put(object, "inputs", entry->inputs ? json_object_new_object() : NULL);
    for (guint i = 0; entry->inputs && i < entry->inputs->len; i++) {
        const Input *input = &g_array_index(entry->inputs, Input, i);
        json_object_object_add(inputs, input->name, new_value(input));
    }
    put_text(object, "call", entry->call);
}

static void put_way(json_object *object, const Advice *entry)
{
    json_object *outcomes = put_list(object, "outcomes"), *ends[2] = {NULL, NULL};
    EACH_ELEMENT (const Waypoint, waypoint, entry->waypoints) {
        bool is_outcome = waypoint->kind == WAYPOINT_OUTCOME;
        json_object *item = is_outcome ? append_object(outcomes) : json_object_new_object();
        put_text(put_site(item, waypoint->site), is_outcome ? "text" : "variable", waypoint->text);
        if (is_outcome)
            put_text(item, "outcome", waypoint->outcome);
        else
            ends[waypoint->kind == WAYPOINT_USE] = item;
    }
    put(object, "definition", ends[0]);
    put(object, "use", ends[1]);
    put_texts(object, "other_outcomes", entry->variants);
}

static void put_nearest(json_object *object, const Advice *entry)
{
    put_bytes(object, "nearest_test", entry->nearest ? entry->nearest->name : NULL);
    json_object *turn = put(object, "turns_away", entry->turn ? json_object_new_object() : NULL);
    if (entry->turn)
        put_text(put_site(turn, entry->turn), "text", entry->turn_text);
    json_object *callers = put_list(object, "callers");
    EACH (const Function, caller, entry->callers)
        put_text(put_site(append_object(callers), entry->call_sites->pdata[caller_index]),
                 "function", caller->name);
}

void write_advice_json(const AdviceList *list, FILE *out)
{
    json_object *result = new_result(), *entries = put_list(result, "advice");
    EACH (const Advice, entry, list->entries) {
        json_object *object = append_object(entries);
        put_text(object, "function", entry->function->name);
        put_text(put_site(object, entry->site), "message", entry->title);
        put_number(object, "closes", entry->closes);
        json_object *counts = put(object, "closes_by_criterion", json_object_new_object());
        for (size_t i = 0; i < criterion_count; i++)
            if (entry->by_criterion[i] > 0)
                put_number(counts, criteria[i].name, entry->by_criterion[i]);
        put_flag(object, "at_least", !entry->is_complete);
        put_flag(object, "does_not_return", entry->stops);
        put_number(object, "waiting", entry->behind);
        put_flag(object, "unsure", entry->is_unsure);
        put_way(object, entry);
        put_inputs(object, entry);
        put_nearest(object, entry);
    }
    print_result(result, out);
}
