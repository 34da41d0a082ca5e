/* Sources, paths and test names come in no known encoding. Latin-1 is the guess for bytes that
 * are not UTF-8, because it is the commonest and loses nothing. */
#include "tools/model/text.h"

#include <stdbool.h>
#include <string.h>

enum {
    REPLACEMENT_CHARACTER = 0xfffd
};

char *text_to_utf8(const char *bytes, gssize size)
{
    const char *end = bytes + (size < 0 ? strlen(bytes) : (size_t)size);
    GString *text = g_string_sized_new(end - bytes);
    const char *invalid;
    while (!g_utf8_validate_len(bytes, end - bytes, &invalid)) {
        g_string_append_len(text, bytes, invalid - bytes);
        g_string_append_unichar(text, *invalid ? (guchar)*invalid : REPLACEMENT_CHARACTER);
        bytes = invalid + 1;
    }
    g_string_append_len(text, bytes, end - bytes);
    return g_string_free(text, false);
}

char *text_to_line(const char *bytes, gssize size)
{
    g_autofree char *text = text_to_utf8(bytes, size);
    GString *line = g_string_new(NULL);
    for (const char *next = text; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        if (character != '\t' && g_unichar_iscntrl(character))
            g_string_append_printf(line, "\\x%02x", character);
        else
            g_string_append_unichar(line, character);
    }
    return g_string_free(line, false);
}

const char *plural(guint64 count)
{
    return count == 1 ? "" : "s";
}
