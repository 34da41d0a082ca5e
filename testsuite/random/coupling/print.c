/* Writes a program as C, one statement to a line, and notes the place of each part. */
#include "program.h"

struct printer {
    GString *text;
    int file, line, depth;
    gsize line_start;
};

#define PRINT(printer, ...) g_string_append_printf((printer)->text, __VA_ARGS__)

static struct place here(const struct printer *printer)
{
    return (struct place){printer->file, printer->line,
                          (int)(printer->text->len - printer->line_start) + 1};
}

static void new_line(struct printer *printer)
{
    PRINT(printer, "\n");
    printer->line++;
    printer->line_start = printer->text->len;
    PRINT(printer, "%*s", 4 * printer->depth, "");
}

/* Returns the place of the name. */
static struct place print_declarator(struct printer *printer, const struct type *type,
                                     const char *name)
{
    PRINT(printer, "%s ", type_name(type->kind == TYPE_ARRAY ? type->target : type));
    struct place place = here(printer);
    PRINT(printer, "%s", name);
    if (type->kind == TYPE_ARRAY)
        PRINT(printer, "[%d]", ARRAY_LENGTH);
    if (type->is_bit_field)
        PRINT(printer, " : %d", type->bits);
    return place;
}

static void print_expression(struct printer *printer, struct expression *expression);

static void print_operand(struct printer *printer, const struct expression *whole, guint index)
{
    struct expression *part = operand(whole, index);
    bool is_enclosed = part->kind >= EXPRESSION_BINARY && part->kind <= EXPRESSION_ASSIGN;
    PRINT(printer, "%s", is_enclosed ? "(" : "");
    print_expression(printer, part);
    PRINT(printer, "%s", is_enclosed ? ")" : "");
}

static void print_list(struct printer *printer, const struct expression *list, guint first)
{
    for (guint i = first; i < list->operands->len; i++) {
        PRINT(printer, "%s", i > first ? ", " : "");
        print_expression(printer, operand(list, i));
    }
}

static void print_member(struct printer *printer, struct expression *expression)
{
    struct expression *whole = operand(expression, 0);
    bool is_arrow = whole->kind == EXPRESSION_INDIRECT;
    print_expression(printer, is_arrow ? operand(whole, 0) : whole);
    PRINT(printer, "%s", is_arrow ? "->" : ".");
    expression->place = here(printer);
    PRINT(printer, "%s", expression->member->name);
}

static void print_call(struct printer *printer, struct expression *expression)
{
    struct expression *callee = operand(expression, 0);
    print_expression(printer, callee);
    expression->place = callee->kind == EXPRESSION_ELEMENT ? here(printer) : callee->place;
    PRINT(printer, "(");
    print_list(printer, expression, 1);
    PRINT(printer, ")");
}

static void print_infix(struct printer *printer, const struct expression *expression,
                        const char *spelling)
{
    print_operand(printer, expression, 0);
    PRINT(printer, " %s ", spelling);
    print_operand(printer, expression, 1);
}

static void print_expression(struct printer *printer, struct expression *expression)
{
    const char operation[] = {expression->operation, 0};
    expression->start = expression->place = here(printer);
    switch (expression->kind) {
    case EXPRESSION_CONSTANT:
        PRINT(printer, "%d", expression->value);
        break;
    case EXPRESSION_SIZE:
        PRINT(printer, "sizeof(%s)", type_name(expression->type));
        break;
    case EXPRESSION_LIST:
        PRINT(printer, "{");
        print_list(printer, expression, 0);
        PRINT(printer, "}");
        break;
    case EXPRESSION_FUNCTION:
        PRINT(printer, "%s", expression->function->name);
        break;
    case EXPRESSION_VARIABLE:
        PRINT(printer, "%s", expression->variable->name);
        break;
    case EXPRESSION_MEMBER:
        print_member(printer, expression);
        break;
    case EXPRESSION_ELEMENT:
        print_operand(printer, expression, 0);
        PRINT(printer, "[");
        print_expression(printer, operand(expression, 1));
        PRINT(printer, "]");
        break;
    case EXPRESSION_INDIRECT:
        PRINT(printer, "*");
        print_operand(printer, expression, 0);
        break;
    case EXPRESSION_ADDRESS:
        PRINT(printer, "%s", operand(expression, 0)->type->kind == TYPE_ARRAY ? "" : "&");
        print_operand(printer, expression, 0);
        break;
    case EXPRESSION_CAST:
        PRINT(printer, "(%s)", type_name(expression->type));
        print_operand(printer, expression, 0);
        break;
    case EXPRESSION_BINARY:
        print_infix(printer, expression,
                    *operation == '='   ? "=="
                    : *operation == '!' ? "!="
                                        : operation);
        break;
    case EXPRESSION_AND:
        print_infix(printer, expression, "&&");
        break;
    case EXPRESSION_OR:
        print_infix(printer, expression, "||");
        break;
    case EXPRESSION_TERNARY:
        print_infix(printer, expression, "?");
        PRINT(printer, " : ");
        print_operand(printer, expression, 2);
        break;
    case EXPRESSION_ASSIGN:
        print_operand(printer, expression, 0);
        PRINT(printer, " %s= ", operation);
        print_expression(printer, operand(expression, 1));
        break;
    case EXPRESSION_PREFIX:
        PRINT(printer, "%s%s", operation, operation);
        print_operand(printer, expression, 0);
        break;
    case EXPRESSION_POSTFIX:
        print_operand(printer, expression, 0);
        PRINT(printer, "%s%s", operation, operation);
        break;
    case EXPRESSION_CALL:
        print_call(printer, expression);
        break;
    }
}

static void print_statement(struct printer *printer, struct statement *statement);

static void print_items(struct printer *printer, const struct statement *block)
{
    EACH (struct statement, item, block->items) {
        new_line(printer);
        print_statement(printer, item);
    }
    printer->depth--;
    new_line(printer);
    PRINT(printer, "}");
}

static void print_block(struct printer *printer, const char *before, const struct statement *block)
{
    PRINT(printer, "%s {", before);
    printer->depth++;
    print_items(printer, block);
}

static void print_after(struct printer *printer, const char *before, struct expression *expression)
{
    PRINT(printer, "%s", before);
    print_expression(printer, expression);
}

static void print_clause(struct printer *printer, const char *before, struct statement *clause)
{
    print_after(printer, before, clause->expression);
    clause->place = clause->expression->start;
}

static void print_statement(struct printer *printer, struct statement *statement)
{
    struct expression *expression = statement->expression;
    statement->place = here(printer);
    switch (statement->kind) {
    case STATEMENT_BLOCK:
        g_assert_not_reached();
    case STATEMENT_EXPRESSION:
        print_expression(printer, expression);
        break;
    case STATEMENT_DECLARATION:
        operand(expression, 0)->place =
            print_declarator(printer, expression->type, operand(expression, 0)->variable->name);
        print_after(printer, " = ", operand(expression, 1));
        break;
    case STATEMENT_RETURN:
        PRINT(printer, "return");
        if (expression)
            print_after(printer, " ", expression);
        break;
    case STATEMENT_BREAK:
        PRINT(printer, "break");
        break;
    case STATEMENT_CONTINUE:
        PRINT(printer, "continue");
        break;
    case STATEMENT_IF:
    case STATEMENT_WHILE:
        print_after(printer, statement->kind == STATEMENT_IF ? "if (" : "while (", expression);
        print_block(printer, ")", statement->body);
        if (statement->otherwise)
            print_block(printer, " else", statement->otherwise);
        return;
    case STATEMENT_DO:
        print_block(printer, "do", statement->body);
        print_after(printer, " while (", expression);
        PRINT(printer, ")");
        break;
    case STATEMENT_FOR:
        print_clause(printer, "for (", statement->first_clause);
        print_after(printer, "; ", expression);
        print_clause(printer, "; ", statement->third_clause);
        print_block(printer, ")", statement->body);
        return;
    }
    PRINT(printer, ";");
}

static void print_static_variable(struct printer *printer, struct variable *variable)
{
    new_line(printer);
    PRINT(printer, "%s", variable->storage == STORAGE_PUBLIC ? "" : "static ");
    variable->place = print_declarator(printer, variable->type, variable->name);
    if (variable->initializer)
        print_after(printer, " = ", variable->initializer);
    PRINT(printer, ";");
}

static void print_parameter_types(struct printer *printer, const struct type *type)
{
    PRINT(printer, "(%s", type->parameters->len ? "" : "void");
    EACH (const struct type, parameter, type->parameters)
        PRINT(printer, "%s%s", parameter_index ? ", " : "", type_name(parameter));
    PRINT(printer, ");");
}

static struct place print_function_name(struct printer *printer, const struct function *function)
{
    new_line(printer);
    PRINT(printer, "%s", function->is_static ? "static " : "");
    return print_declarator(printer, function->type->target, function->name);
}

static void print_prototype(struct printer *printer, const struct function *function)
{
    print_function_name(printer, function);
    print_parameter_types(printer, function->type);
}

static void print_function(struct printer *printer, struct function *function)
{
    new_line(printer);
    function->place = print_function_name(printer, function);
    PRINT(printer, "(%s", function->type->parameters->len ? "" : "void");
    EACH (struct variable, variable, function->variables) {
        if (variable->storage != STORAGE_PARAMETER)
            break;
        PRINT(printer, "%s", variable_index ? ", " : "");
        variable->place = print_declarator(printer, variable->type, variable->name);
    }
    PRINT(printer, ")");
    new_line(printer);
    PRINT(printer, "{");
    printer->depth++;
    EACH (struct variable, variable, function->variables)
        if (variable->storage == STORAGE_LOCAL_STATIC)
            print_static_variable(printer, variable);
    print_items(printer, function->body);
}

static void print_struct(struct printer *printer, const struct type *type)
{
    PRINT(printer, "\n%s {\n", type_name(type));
    EACH (const struct member, member, type->members) {
        PRINT(printer, "    ");
        print_declarator(printer, member->type, member->name);
        PRINT(printer, ";\n");
    }
    PRINT(printer, "};");
}

static char *finish(struct printer *printer)
{
    new_line(printer);
    return g_string_free(printer->text, false);
}

char *print_header(const struct program *program)
{
    struct printer printer = {.text = g_string_new("#include <stdlib.h>\n#include <string.h>\n"
                                                   "#include \"library.h\"\n"
                                                   "#include \"support.h\"\n")};
    EACH (const struct type, type, program->structs)
        PRINT(&printer, "\n%s;", type_name(type));
    EACH (const struct type, type, program->signatures) {
        PRINT(&printer, "\ntypedef %s (*%s)", type_name(type->target), type->name);
        print_parameter_types(&printer, type);
    }
    EACH (const struct type, type, program->structs)
        print_struct(&printer, type);
    EACH (const struct function, function, program->functions)
        if (!function->is_static)
            print_prototype(&printer, function);
    EACH (const struct variable, variable, program->globals) {
        if (variable->storage != STORAGE_PUBLIC)
            continue;
        PRINT(&printer, "\nextern ");
        print_declarator(&printer, variable->type, variable->name);
        PRINT(&printer, ";");
    }
    return finish(&printer);
}

char *print_file(const struct program *program, int file)
{
    struct printer printer = {g_string_new("#include \"declarations.h\""), .file = file, .line = 1};
    EACH (const struct function, function, program->functions)
        if (function->is_static && function->place.file == file)
            print_prototype(&printer, function);
    EACH (struct variable, variable, program->globals)
        if (variable->place.file == file)
            print_static_variable(&printer, variable);
    EACH (struct function, function, program->functions)
        if (function->place.file == file)
            print_function(&printer, function);
    return finish(&printer);
}
