/* functions, lines, statements and calls. */
#include "tools/coverage/criteria/criteria.h"

static void describe_function(G_GNUC_UNUSED const Requirement *requirement,
                              const Function *function, GString *out)
{
    g_string_append_printf(out, "function '%s' was never called", function->name);
}

void list_functions(const Function *function, GArray *out)
{
    require(out, &function->site, function->site.count > 0, describe_function);
}

static void describe_line(G_GNUC_UNUSED const Requirement *requirement,
                          G_GNUC_UNUSED const Function *function, GString *out)
{
    g_string_append(out, "this line never ran");
}

void list_lines(const Function *function, GArray *out)
{
    EACH_ELEMENT (const Site, line, function->lines)
        require(out, line, line->count > 0, describe_line);
}

static void describe_statement(G_GNUC_UNUSED const Requirement *requirement,
                               G_GNUC_UNUSED const Function *function, GString *out)
{
    g_string_append(out, "this statement never ran");
}

void list_statements(const Function *function, GArray *out)
{
    require_each(out, function, PART_STATEMENTS, describe_statement);
}

static void describe_call(const Requirement *requirement, G_GNUC_UNUSED const Function *function,
                          GString *out)
{
    const char *callee = ((const Call *)requirement->site)->callee;
    if (*callee)
        g_string_append_printf(out, "this call of '%s' was never made", callee);
    else
        g_string_append(out, "this indirect call was never made");
}

void list_calls(const Function *function, GArray *out)
{
    EACH_RECORD (const Call, call, function, PART_CALLS)
        if (!(call->site.traits & TRAIT_IMPLICIT))
            require(out, &call->site, call->site.count > 0, describe_call);
}
