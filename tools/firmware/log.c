/* Only the markers and the digits after them count, so all else may stand around and between them:
 * time stamps, colours, other output, any ends of lines. The CRC tells whether that went well. */
#include "tools/firmware/log.h"

#include <string.h>
#include <zlib.h>

typedef struct {
    const Firmware *firmware;
    GPtrArray *dumps;
    GByteArray *bytes; /* of the dump that is open */
    gsize start_line;  /* 0 if none is */
    bool has_begin;
    gsize line;
} Scanner;

static void close_dump(Scanner *scanner, Dump *dump)
{
    dump->line = scanner->start_line;
    g_ptr_array_add(scanner->dumps, dump);
    scanner->start_line = 0;
}

static void open_dump(Scanner *scanner, bool has_begin)
{
    if (scanner->start_line && has_begin)
        close_dump(scanner, dump_refused(DUMP_DAMAGED, "is cut short"));
    if (scanner->start_line)
        return;
    scanner->start_line = scanner->line;
    scanner->has_begin = has_begin;
    g_byte_array_set_size(scanner->bytes, 0);
}

static void read_digits(const char *at, gsize most, GByteArray *bytes)
{
    at += strspn(at, " \t");
    for (; most > 0 && g_ascii_isxdigit(at[0]) && g_ascii_isxdigit(at[1]); at += 2, most--)
        g_byte_array_append(
            bytes, &(guint8){g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1])}, 1);
}

static Dump *judge(const Scanner *scanner, const char *check_digits)
{
    const GByteArray *bytes = scanner->bytes;
    g_autoptr(GByteArray) check = g_byte_array_new();
    uint32_t crc = GUINT32_TO_BE(crc32(0, bytes->data, bytes->len));
    read_digits(check_digits, sizeof crc, check);
    if (!scanner->has_begin)
        return dump_refused(DUMP_DAMAGED, "lacks its start");
    if (check->len < sizeof crc)
        return dump_refused(DUMP_DAMAGED, "is cut short");
    if (bytes->len < BARE_BUILD_SIZE || memcmp(check->data, &crc, sizeof crc) != 0)
        return dump_refused(DUMP_DAMAGED, "is garbled");
    if (memcmp(bytes->data, scanner->firmware->build, BARE_BUILD_SIZE) != 0)
        return dump_refused(DUMP_FOREIGN, "is from another build");
    return dump_decode(scanner->firmware,
                       (ByteView){bytes->data + BARE_BUILD_SIZE, bytes->len - BARE_BUILD_SIZE});
}

/* What follows the marker, or NULL if the text does not start with it. */
static const char *after(const char *text, const char *marker)
{
    return g_ascii_strncasecmp(text, marker, strlen(marker)) == 0 ? text + strlen(marker) : NULL;
}

static void read_marker(Scanner *scanner, const char *at)
{
    const char *begin = after(at, DUMP_BEGIN), *more = after(at, DUMP_MORE);
    const char *end = after(at, DUMP_END);
    if (begin || more || end)
        open_dump(scanner, begin != NULL);
    if (end)
        close_dump(scanner, judge(scanner, end));
    else if (begin || more)
        read_digits(begin ? begin : more, G_MAXSIZE, scanner->bytes);
}

/* A serial line gives them when it is plugged in, and UTF-16 is ASCII with them in between. */
static void drop_zero_bytes(char *text, gsize size)
{
    char *kept = text;
    for (gsize i = 0; i < size; i++)
        if (text[i])
            *kept++ = text[i];
    *kept = '\0';
}

GPtrArray *log_read(const Firmware *firmware, char *text, gsize size)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    Scanner scanner = {firmware, dumps_new(), bytes, .line = 1};
    drop_zero_bytes(text, size);
    const char *stops = strchr(text, '\n') ? "#\n" : "#\r";
    for (const char *at = text; (at = strpbrk(at, stops)); at++) {
        if (*at == '#')
            read_marker(&scanner, at);
        else
            scanner.line++;
    }
    if (scanner.start_line)
        close_dump(&scanner, dump_refused(DUMP_DAMAGED, "is cut short"));
    return scanner.dumps;
}
