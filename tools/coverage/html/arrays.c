#include "tools/coverage/html/arrays.h"

void data_open(GString *json)
{
    g_string_append_c(json, '[');
}

void data_close(GString *json)
{
    g_string_truncate(json, json->len - (json->str[json->len - 1] == ','));
    g_string_append_len(json, "],", 2);
}

void data_number(GString *json, uint64_t number)
{
    char digits[24], *start = digits + sizeof digits;
    *--start = ',';
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    g_string_append_len(json, start, digits + sizeof digits - start);
}

void data_text(GString *json, const char *text)
{
    g_string_append_c(json, '"');
    for (; text && *text; text++)
        if ((guchar)*text < ' ' || *text == '"' || *text == '\\' || *text == '<')
            g_string_append_printf(json, "\\u%04x", *text);
        else
            g_string_append_c(json, *text);
    g_string_append_len(json, "\",", 2);
}

void data_state(GString *json, bool is_required, bool is_covered, const char *infeasible)
{
    if (is_required && infeasible)
        data_text(json, infeasible);
    else
        data_number(json, (is_required ? 0 : 2) + is_covered);
}

void data_place(GString *json, const Page *page, const Place *place, const SourceFile *implied)
{
    data_number(json, place->line);
    data_number(json, place->column);
    if (place->file == implied) {
        data_number(json, 0);
        return;
    }
    g_autofree char *key = has_page(page, place->file) ? page_key(place->file) : NULL;
    data_open(json);
    data_text(json, key);
    data_text(json, place->file->name);
    data_close(json);
}

void data_print(GString *json, const char *ending, FILE *out)
{
    data_close(json);
    fwrite(json->str, 1, json->len - 1, out);
    fputs(ending, out);
}
