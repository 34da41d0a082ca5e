/* From a file to its intact records.
 *
 * The file is copied, not mapped: programs go on counting in it, and anyone may cut it short.
 * The scan trusts no chain. Where a header fails its check, it tries each later position until
 * one passes, so damage costs only the records that it touches.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "tools/database/contents.h"

typedef struct {
    DatabaseEntry *database;
    int fd;
    const uint8_t *bytes;
    uint64_t end;
    bool cut; /* so a record that runs past the end needs no warning of its own */
} Scan;

void database_warn(DatabaseEntry *database, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(database->public.warnings,
                    g_strconcat(database->public.path, ": ", text, NULL));
}

bool database_fail(GError **error, const char *path, Problem problem)
{
    g_set_error(error, DATABASE_ERROR, problem, "%s: %s", path, problem_text(problem));
    return false;
}

/* Reads until `capacity` bytes are there or the file ends. It may be a pipe. */
static Problem read_more(int fd, uint8_t *bytes, size_t *size, size_t capacity)
{
    while (*size < capacity) {
        ssize_t count = read(fd, bytes + *size, capacity - *size);
        if (count == 0)
            break;
        if (count > 0)
            *size += count;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static Problem read_rest(int fd, const FileHeader *header, size_t size, GBytes **file)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return errno;
    uint8_t *bytes = g_memdup2(header, sizeof *header);
    size_t capacity = size;
    Problem problem = 0;
    while (!problem && size == capacity) {
        capacity = MAX(2 * capacity, (size_t)status.st_size) + 1;
        uint8_t *larger = g_try_realloc(bytes, capacity);
        if (larger)
            bytes = larger;
        problem = larger ? read_more(fd, bytes, &size, capacity) : ENOMEM;
    }
    *file = g_bytes_new_take(bytes, size);
    return problem;
}

static const RecordHeader *header_at(const Scan *scan, uint64_t offset)
{
    const RecordHeader *header = (const RecordHeader *)(scan->bytes + offset);
    bool intact = scan->end - offset >= sizeof *header && header->mark == RECORD_MARK &&
                  header->check == record_header_check(header, offset);
    return intact ? header : NULL;
}

static bool add_slot(Scan *scan, const RecordHeader *header, uint64_t offset)
{
    if (slot_header_offset(offset) + sizeof(SlotHeader) > offset + sizeof *header + header->size)
        return false;
    const SlotHeader *slot = (const SlotHeader *)(scan->bytes + slot_header_offset(offset));
    if (!slot_header_valid(slot, header, offset))
        return false;
    if (slot->holds == RECORD_NONE)
        return true;
    Record record = {.kind = slot->holds,
                     .key = slot->run,
                     .offset = offset,
                     .payload = {scan->bytes + slot->pages, slot->size},
                     .slot = slot,
                     .held = slot_is_held(scan->fd, offset)};
    g_array_append_val(scan->database->records, record);
    return true;
}

static bool add_record(Scan *scan, const RecordHeader *header, uint64_t offset)
{
    if (header->kind == RECORD_SLOT)
        return add_slot(scan, header, offset);
    Record record = {.kind = header->kind,
                     .key = header->key,
                     .offset = offset,
                     .check = header->payload_check,
                     .payload = {(const uint8_t *)(header + 1), header->size}};
    if (checksum(0, record.payload.bytes, record.payload.size) != record.check)
        return false;
    DatabaseEntry *database = scan->database;
    g_array_append_val(record.kind == RECORD_BOUNDARY ? database->boundaries : database->records,
                       record);
    return true;
}

static uint64_t next_intact_header(const Scan *scan, uint64_t offset)
{
    while (offset < scan->end && !header_at(scan, offset))
        offset += RECORD_ALIGNMENT;
    return MIN(offset, scan->end);
}

static void scan_records(Scan *scan)
{
    for (uint64_t offset = sizeof(FileHeader), next; offset < scan->end; offset = next) {
        const RecordHeader *header = header_at(scan, offset);
        bool fits = header && header->size <= scan->end - offset - sizeof *header;
        next = fits ? round_up(offset + sizeof *header + header->size, RECORD_ALIGNMENT)
                    : next_intact_header(scan, offset + RECORD_ALIGNMENT);
        if (fits ? !add_record(scan, header, offset) : !scan->cut || next < scan->end)
            database_warn(scan->database, "damaged: skipped bytes %" PRIu64 " to %" PRIu64, offset,
                          next - 1);
    }
}

bool database_refuse_version(GError **error, const char *path, uint32_t version)
{
    g_set_error(error, DATABASE_ERROR, PROBLEM_VERSION,
                "%s: database format version %" PRIu32 ", but blkflow " BLKFLOW_VERSION
                " reads version %d; %s",
                path, version, DATABASE_VERSION,
                version > DATABASE_VERSION ? "it needs a later blkflow" : "the file is damaged");
    return false;
}

bool database_scan(DatabaseEntry *database, int fd, GError **error)
{
    const char *path = database->public.path;
    FileHeader header = {0};
    size_t size = 0;
    Problem problem = read_more(fd, (uint8_t *)&header, &size, sizeof header);
    if (problem)
        return database_fail(error, path, problem);
    if (size == 0) {
        database_warn(database, "the file is empty");
        return true;
    }
    Problem verdict = store_identify(&header, size);
    if (verdict == PROBLEM_VERSION)
        return database_refuse_version(error, path, header.version);
    problem =
        verdict == PROBLEM_NOT_A_DATABASE ? verdict : read_rest(fd, &header, size, &database->file);
    if (problem)
        return database_fail(error, path, problem);

    Scan scan = {database, fd, g_bytes_get_data(database->file, &size), size, false};
    scan.end = verdict ? size : MIN(size, header.end);
    scan.cut = size < sizeof header || (!verdict && size < header.end);
    if (scan.cut)
        database_warn(database, "cut short at byte %zu; any runs behind that are lost", size);
    else if (verdict)
        database_warn(database, "damaged: the header fails its check");
    scan_records(&scan);
    return true;
}
