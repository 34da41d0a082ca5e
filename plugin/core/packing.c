#include "plugin/core/packing.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "plugin/common/columns.h"
#include "plugin/common/digest.h"
#include "plugin/core/markers.h"

enum {
    SMALLEST_BLOCK = 2048 /* a shorter column is not worth codes of its own */
};

static void put_unmeasured(Bytes *fields, const Unmeasured *why)
{
    put_text(fields, why->reason);
    put_number(fields, (uint64_t)why->place.file);
    put_number(fields, (uint64_t)why->place.line);
    put_number(fields, (uint64_t)why->place.column);
}

static Bytes write_files(Unit *unit, const char *source, const char *compiler)
{
    Bytes table = {.arena = &unit->arena};
    Bytes fields = {.arena = &unit->arena};
    put_text(&fields, source);
    put_text(&fields, compiler);
    put_text(&fields, unit->language);
    put_number(&fields, unit->level);
    put_text(&fields, unit->version);
    put_text(&fields, unit->options);
    put_record(&table, TAG_UNIT, &fields);
    EACH (file, unit->sources.files) {
        put_text(&fields, file->path);
        put_number(&fields, file->digest);
        put_record(&table, TAG_FILE, &fields);
        write_marked_lines(&unit->sources, (int)(file - unit->sources.files.at), &table);
    }
    EACH (file, unit->sources.dependencies) {
        put_text(&fields, file->path);
        put_number(&fields, file->digest);
        put_number(&fields, file->is_configured);
        put_record(&table, TAG_DEPENDENCY, &fields);
    }
    return table;
}

static void put_ir(Unit *unit, Bytes *table)
{
    uLong size = (uLong)unit->ir.data.count, packed_size = compressBound(size);
    uint8_t *packed = arena_alloc(&unit->arena, packed_size);
    if (compress(packed, &packed_size, unit->ir.data.at, size) != Z_OK)
        abort();
    Bytes fields = {.arena = &unit->arena};
    put_number(&fields, size);
    put_raw(&fields, packed, packed_size);
    put_record(table, TAG_IR, &fields);
}

static Bytes write_rest(Unit *unit)
{
    Bytes table = {.arena = &unit->arena};
    Bytes fields = {.arena = &unit->arena};
    put_raw(&table, unit->shares.data.at, (size_t)unit->shares.data.count);
    put_raw(&table, unit->expansions.data.at, (size_t)unit->expansions.data.count);
    EACH (function, unit->functions) {
        if (function->expansions.count > 0) {
            put_list(&fields, &function->expansions);
            put_record(&table, TAG_EXPANSIONS, &fields);
        }
        put_number(&fields, (uint64_t)function->first_counter + 1);
        put_number(&fields, (uint64_t)function->first_flag);
        put_list(&fields, &function->files);
        put_number(&fields, (uint64_t)function->body.data.count);
        put_raw(&fields, function->body.data.at, (size_t)function->body.data.count);
        put_number(&fields, function->late_traits);
        if (function->unmeasured.reason)
            put_unmeasured(&fields, &function->unmeasured);
        put_record(&table, TAG_FUNCTION, &fields);
    }
    EACH (doubt, unit->doubts) {
        put_number(&fields, (uint64_t)doubt->function);
        put_number(&fields, (uint64_t)doubt->flag);
        put_text(&fields, doubt->reason);
        put_record(&table, TAG_DOUBT, &fields);
    }
    put_raw(&table, unit->coupling.data.at, (size_t)unit->coupling.data.count);
    put_raw(&table, unit->code.data.at, (size_t)unit->code.data.count);
    put_raw(&table, unit->preprocessing.data.at, (size_t)unit->preprocessing.data.count);
    if (unit->ir.data.count > 0)
        put_ir(unit, &table);
    return table;
}

typedef struct {
    Unit *unit;
    Bytes start; /* what comes before the columns */
    z_stream stream;
    Bytes packed;
} Packer;

static void deflate_piece(z_stream *stream, const uint8_t *bytes, size_t size, int flush)
{
    stream->next_in = bytes;
    stream->avail_in = (uInt)size;
    if (deflate(stream, flush) != (flush == Z_FINISH ? Z_STREAM_END : Z_OK) || stream->avail_in > 0)
        abort();
}

/* Blocks that end early take a few bytes each. */
static void start_stream(Packer *packer, size_t size)
{
    Bytes *start = &packer->start;
    put_number(start, TAG_COLUMNS);
    put_number(start, size);
    uLong room = compressBound(size + (uLong)start->data.count) + size / 16;
    packer->stream.next_out = packer->packed.data.at = arena_alloc(&packer->unit->arena, room);
    packer->stream.avail_out = (uInt)room;
    deflate_piece(&packer->stream, start->data.at, (size_t)start->data.count, Z_NO_FLUSH);
}

static void take_column(const uint8_t *bytes, size_t size, size_t rest, void *data)
{
    Packer *packer = data;
    if (!packer->packed.data.at)
        start_stream(packer, size + rest);
    deflate_piece(&packer->stream, bytes, size,
                  rest == 0                ? Z_FINISH
                  : size >= SMALLEST_BLOCK ? Z_BLOCK
                                           : Z_NO_FLUSH);
}

/* These fail only for want of memory. */
Bytes unit_pack(Unit *unit, const char *source, const char *compiler, NoteHeader *header)
{
    Packer packer = {unit, write_files(unit, source, compiler), .packed.arena = &unit->arena};
    Bytes rest = write_rest(unit);
    if (deflateInit(&packer.stream, Z_DEFAULT_COMPRESSION) != Z_OK ||
        !columns_pack(rest.data.at, (size_t)rest.data.count, take_column, &packer))
        abort();
    *header = (NoteHeader){
        .version = NOTE_VERSION,
        .header_size = sizeof *header,
        .counter_mode = unit->counter_mode,
        .traits = unit->is_per_thread ? NOTE_PER_THREAD : 0,
        .counter_count = (uint32_t)unit->counter_count,
        .flag_count = (uint32_t)unit->flag_count,
        .table_size = (uint32_t)packer.stream.total_in,
        .packed_size = (uint32_t)packer.stream.total_out,
    };
    deflateEnd(&packer.stream);
    Bytes packed = packer.packed;
    packed.data.count = packed.data.room = (int)header->packed_size;
    uint64_t seed = digest_add(DIGEST_START, header, sizeof *header);
    uint64_t first = digest_add(seed, packed.data.at, header->packed_size);
    uint64_t id[] = {first, digest_add(first, packed.data.at, header->packed_size)};
    memcpy(header->id, id, sizeof header->id);
    return packed;
}
