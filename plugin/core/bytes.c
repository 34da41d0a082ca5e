#include "plugin/core/bytes.h"

#include <string.h>

void put_raw(Bytes *bytes, const void *data, size_t size)
{
    if (size == 0)
        return;
    int count = bytes->data.count + (int)size;
    if (count > bytes->data.room)
        bytes->data.at = list_grow(bytes->arena, bytes->data.at, bytes->data.count, (int)size,
                                   &bytes->data.room, 1);
    memcpy(bytes->data.at + bytes->data.count, data, size);
    bytes->data.count = count;
}

void put_number(Bytes *bytes, uint64_t number)
{
    for (; number > 0x7f; number >>= 7)
        PUSH(bytes->arena, bytes->data, (unsigned char)(number | 0x80));
    PUSH(bytes->arena, bytes->data, (unsigned char)number);
}

void put_text(Bytes *bytes, const char *text)
{
    put_number(bytes, strlen(text));
    put_raw(bytes, text, strlen(text));
}

void put_list(Bytes *bytes, const IntList *list)
{
    put_number(bytes, (uint64_t)list->count);
    EACH (number, *list)
        put_number(bytes, (uint64_t)*number);
}

void put_range(Bytes *bytes, int previous, int first, int last)
{
    put_number(bytes, 2 * (uint64_t)(first - previous) + (last > first));
    if (last > first)
        put_number(bytes, (uint64_t)(last - first));
}

void put_record(Bytes *bytes, Tag tag, Bytes *fields)
{
    put_number(bytes, tag);
    put_number(bytes, (uint64_t)fields->data.count);
    put_raw(bytes, fields->data.at, (size_t)fields->data.count);
    fields->data.count = 0;
}
