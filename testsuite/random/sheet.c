/* The spellings that all writers of facts share. */
#include "sheet.h"

void fact(const struct sheet *sheet, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_printf(sheet->text, "%s ", sheet->function);
    g_string_append_vprintf(sheet->text, format, arguments);
    g_string_append_c(sheet->text, '\n');
    va_end(arguments);
}

void count(struct tally *tally, bool is_covered)
{
    tally->total++;
    tally->covered += is_covered;
}

void write_total(const struct sheet *sheet, const char *criterion, struct tally tally)
{
    fact(sheet, "total %s %d/%d", criterion, tally.covered, tally.total);
}

void write_not_measured(const struct sheet *sheet, const char *criterion)
{
    fact(sheet, "total %s null", criterion);
}

const char *yes_or_no(bool is_true)
{
    return is_true ? "yes" : "no";
}
