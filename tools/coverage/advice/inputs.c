/* The inputs of an entry: first made plain, then named. */
#include <inttypes.h>
#include <string.h>

#include "tools/coverage/advice/entry.h"
#include "tools/solver/arithmetic.h"

enum {
    MOST_SIMPLIFIED = 32
};

typedef struct {
    Simulator *simulator;
    const Instance *instance;
    const Candidate *candidate;
    Script *script;
    RunEnd end;
} Simplifier;

static bool hits_exactly(const Trace *trace, Cell cell)
{
    const Hit *hit = first_hit(trace, cell);
    return hit && hit->visit < trace->exact;
}

/* Another way may lead to the same claims, but the entry is named after this one. */
static bool keeps_cause(const Simplifier *simplifier, const Trace *trace)
{
    const Candidate *candidate = simplifier->candidate;
    guint end = first_hit(trace, candidate->target)->visit;
    bool is_kept = !candidate->cause.outcome;
    for (guint visit = 0; !is_kept && visit < end; visit++)
        is_kept = is_cause(candidate->cause, outcome_of(simplifier->instance,
                                                        g_array_index(trace->edges, guint, visit)));
    return is_kept;
}

/* Keeps the setting if the claims still hold with it. */
static bool try_value(Simplifier *simplifier, ChoiceKey key, guint64 value)
{
    GArray *settings = simplifier->script->settings;
    g_array_append_vals(settings, &(Setting){key, value}, 1);
    const Trace *trace = simulate(simplifier->simulator, simplifier->script);
    bool holds =
        has_sound_inputs(trace) && (trace->end == RUN_RETURNED || trace->end == simplifier->end) &&
        hits_exactly(trace, simplifier->candidate->target) && keeps_cause(simplifier, trace);
    EACH_ELEMENT (const Cell, cell, simplifier->candidate->claims)
        holds = holds && hits_exactly(trace, *cell);
    settings->len -= !holds;
    return holds;
}

static const IrParameter *parameter_with(const Body *body, const Choice *choice)
{
    EACH_ELEMENT (const IrParameter, parameter, body->parameters) {
        const IrOperand *own = &parameter->value;
        guint subject = choice->key.subject;
        if (subject >= body->instructions->len
                ? own->kind == IR_VARIABLE && own->number == subject - body->instructions->len
                : own->kind == IR_ADDRESS && own->number == INSTRUCTION(body, subject)->object &&
                      !*INSTRUCTION(body, subject)->member)
            return parameter;
    }
    return NULL;
}

/* Small numbers are tried in turn, and a larger one is bisected towards 0. */
static void simplify_number(Simplifier *simplifier, Choice choice)
{
    enum {
        SMALL = 16
    };
    bool is_negative = ir_is_signed(choice.type) && (gint64)choice.value < 0;
    guint64 high = is_negative ? -choice.value : choice.value, low = SMALL;
    for (guint64 small = 0; small < SMALL && small < high + is_negative; small++)
        if (small == fit(choice.type, small) && try_value(simplifier, choice.key, small))
            return;
    for (guint64 small = 1; is_negative && small < MIN(SMALL, high); small++)
        if (try_value(simplifier, choice.key, -small))
            return;
    while (low < high) {
        guint64 middle = low + (high - low) / 2;
        if (try_value(simplifier, choice.key, is_negative ? -middle : middle))
            high = middle;
        else
            low = middle + 1;
    }
}

static void simplify_choice(Simplifier *simplifier, Choice choice)
{
    const IrParameter *parameter = parameter_with(simplifier->instance->body, &choice);
    for (guint i = 0; parameter && i < parameter->enumerators->len; i++)
        if (try_value(simplifier, choice.key,
                      (guint64)g_array_index(parameter->enumerators, IrEnumerator, i).value))
            return;
    if (!ir_is_pointer(choice.type))
        simplify_number(simplifier, choice);
    else if (choice.value == 0)
        try_value(simplifier, choice.key, likely_value(simplifier->simulator, choice.type, 2));
}

Script *simplify_inputs(Simulator *simulator, const Instance *instance, const Candidate *candidate)
{
    Simplifier simplifier = {simulator, instance, candidate, script_copy(candidate->script),
                             simulate(simulator, candidate->script)->end};
    g_array_set_size(simplifier.script->guide, 0);
    if (!try_value(&simplifier, (ChoiceKey){G_MAXUINT32, 0}, 0)) {
        script_free(simplifier.script);
        return script_copy(candidate->script);
    }
    guint left = MOST_SIMPLIFIED;
    for (guint i = 0; left > 0; i++) {
        const GArray *choices = simulate(simulator, simplifier.script)->choices;
        while (i < choices->len && !g_array_index(choices, Choice, i).is_input)
            i++;
        if (i >= choices->len)
            break;
        simplify_choice(&simplifier, g_array_index(choices, Choice, i));
        left--;
    }
    return simplifier.script;
}

/* Names */

static const char *name_of(const Body *body, const Trace *trace, const Choice *choice, Pool *pool)
{
    if (choice->key.subject >= body->instructions->len)
        return VARIABLE(body, choice->key.subject - body->instructions->len)->name;
    const IrInstruction *load = INSTRUCTION(body, choice->key.subject);
    const char *member = load->member, *dot = *member && *member != '[' ? "." : "";
    if (choice->parent < 0)
        return pool_text(pool, "%s%s%s", OBJECT(body, load->object)->name, dot, member);
    const Choice *pointer = &g_array_index(trace->choices, Choice, choice->parent);
    const char *base = name_of(body, trace, pointer, pool);
    bool is_this = g_str_equal(base, "this");
    if (pointer->type.kind == IR_REFERENCE && !is_this)
        return pool_text(pool, "%s%s%s", base, dot, member);
    if (*dot)
        return pool_text(pool, "%s->%s", base, member);
    return pool_text(pool, "%s[%d]%s", base, choice->index, member);
}

static Input input_of(const char *name, IrType type, guint64 value)
{
    return (Input){name,
                   ir_is_pointer(type)  ? VALUE_POINTER
                   : ir_is_signed(type) ? VALUE_SIGNED
                                        : VALUE_UNSIGNED,
                   value};
}

static void append_value(GString *out, const Input *input, IrType type)
{
    if (input->kind == VALUE_POINTER)
        g_string_append(out, input->value ? input->name : "NULL");
    else if (type.bits == 8 && input->value < 128 && g_ascii_isgraph((char)input->value) &&
             !strchr("\\'", (int)input->value))
        g_string_append_printf(out, "'%c'", (char)input->value);
    else if (input->kind == VALUE_SIGNED)
        g_string_append_printf(out, "%" PRId64, (int64_t)input->value);
    else
        g_string_append_printf(out, "%" PRIu64, (uint64_t)input->value);
}

/* In C++, a value of an enum that has no name needs a cast. */
static void append_argument(GString *out, const Input *input, IrType type,
                            const IrParameter *parameter)
{
    const char *name = "";
    EACH_ELEMENT (const IrEnumerator, each, parameter->enumerators) {
        name = each->name;
        if (fit(type, (guint64)each->value) == input->value) {
            g_string_append(out, name);
            return;
        }
    }
    const char *scope_end = strstr(name, "::");
    if (scope_end)
        g_string_append_printf(out, "%.*s(", (int)(scope_end - name), name);
    append_value(out, input, type);
    g_string_append(out, scope_end ? ")" : "");
}

static const Choice *choice_for(const Body *body, const Trace *trace, const IrParameter *parameter)
{
    EACH_ELEMENT (const Choice, choice, trace->choices)
        if (choice->is_input && parameter_with(body, choice) == parameter)
            return choice;
    return NULL;
}

/* A number that no branch depends on is 0, and a structure goes by its name. */
static void add_argument(Advice *entry, const Body *body, const Trace *trace,
                         const IrParameter *parameter, GString *call)
{
    const Choice *choice = choice_for(body, trace, parameter);
    bool is_number = parameter->value.kind == IR_ADDRESS
                         ? OBJECT(body, parameter->value.number)->traits & IR_NUMBER
                         : parameter->value.type.kind == IR_REAL;
    if (!choice && !is_number) {
        g_string_append(call, *parameter->name ? parameter->name : "{}");
        return;
    }
    IrType type = choice ? choice->type : (IrType){MOST_IR_BITS, IR_SIGNED};
    Input input = input_of(parameter->name, type, choice ? choice->value : 0);
    append_argument(call, &input, type, parameter);
    if (*input.name)
        g_array_append_val(entry->inputs, input);
}

/* A method's object is no argument. */
static bool is_implicit(const IrParameter *parameter)
{
    return g_str_equal(parameter->name, "this") || g_str_equal(parameter->name, "__closure") ||
           g_str_equal(parameter->name, "__in_chrg") || g_str_equal(parameter->name, "__vtt_parm");
}

/* A name of C++ ends with its parameters, and perhaps with qualifiers. */
static size_t stem_length(const char *name)
{
    const char *at = strrchr(name, ')');
    for (int depth = 0; at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0)
            return (size_t)(at - name);
    }
    return strlen(name);
}

/* A lambda has no name to call it by. */
static GString *start_call(const char *name)
{
    GString *call = g_string_new_len(name, (gssize)stem_length(name));
    return g_str_has_suffix(call->str, "<lambda") ? g_string_assign(call, "<lambda>") : call;
}

void name_inputs(Advice *entry, const Body *body, const Trace *trace, Pool *pool)
{
    const char *name = entry->function->name, *separator = "";
    g_autoptr(GString) call = start_call(name);
    entry->inputs = pool_array(pool, sizeof(Input));
    g_string_append_c(call, '(');
    EACH_ELEMENT (const IrParameter, parameter, body->parameters) {
        if (is_implicit(parameter))
            continue;
        g_string_append(call, separator);
        add_argument(entry, body, trace, parameter, call);
        separator = ", ";
    }
    g_string_append_c(call, ')');
    separator = " with ";
    EACH_ELEMENT (const Choice, choice, trace->choices) {
        if (!choice->is_input || choice->visit >= trace->exact || parameter_with(body, choice))
            continue;
        Input input = input_of(name_of(body, trace, choice, pool), choice->type, choice->value);
        g_array_append_val(entry->inputs, input);
        g_string_append_printf(call, "%s%s %s", separator, input.name,
                               input.kind == VALUE_POINTER && input.value ? "!= NULL" : "= ");
        if (input.kind != VALUE_POINTER || !input.value)
            append_value(call, &input, choice->type);
        separator = ", ";
    }
    EACH_ELEMENT (Input, input, entry->inputs)
        input->name = pool_text(pool, "%s", input->name);
    entry->call = pool_text(pool, "%s", call->str);
    entry->is_complete = trace->exact == trace->visits->len;
    entry->stops = trace->end == RUN_STOPPED && entry->is_complete;
}
