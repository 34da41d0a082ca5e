#include "tools/firmware/firmware.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "tools/base/messages.h"

#define UNIT_WORD(field) (offsetof(BareUnit, field) / sizeof(uintptr_t))

enum {
    UNIT_WORDS = sizeof(BareUnit) / sizeof(uintptr_t),
    MOST_CELL_BYTES = 1 << 30
};

typedef struct {
    Firmware *firmware;
    int fd;
    Elf *elf;
    GArray *sections; /* GElf_Shdr of those with bytes that are loaded */
} Program;

static void program_clear(Program *program)
{
    g_clear_pointer(&program->firmware, firmware_free);
    g_clear_pointer(&program->sections, g_array_unref);
    elf_end(program->elf);
    if (program->fd >= 0)
        close(program->fd);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Program, program_clear)

uint64_t firmware_number(const Firmware *firmware, Cursor *in, unsigned size)
{
    ByteView bytes = cursor_take(in, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        number = number << 8 | bytes.bytes[firmware->is_big_endian ? i : size - 1 - i];
    return number;
}

static Cursor cursor_of(GBytes *bytes)
{
    return cursor_over((ByteView){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)});
}

static bool program_open(Program *program, const char *path, int flags, GError **error)
{
    Binary *binary = binary_read(path, error);
    if (!binary)
        return false;
    Firmware empty = {binary, .arrays = g_array_new(false, false, sizeof(CellArray))};
    Firmware *firmware = program->firmware = g_memdup2(&empty, sizeof empty);
    if (!binary->bare_runtime)
        return WRONG_CALL(error,
                          "%s lacks the runtime for bare metal: link it with the 'blkflow cc' of "
                          "such an installation, and do not discard its section " BARE_NOTE_SECTION,
                          path);
    program->fd = open(path, flags | O_CLOEXEC);
    if (program->fd < 0)
        return WRONG_CALL(error, "cannot open %s: %s", path, g_strerror(errno));
    program->elf = elf_begin(program->fd, ELF_C_READ, NULL);
    GElf_Ehdr header;
    if (!gelf_getehdr(program->elf, &header) || header.e_type == ET_REL)
        return WRONG_CALL(error, "%s is not a linked program", path);
    firmware->word_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    firmware->is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    Cursor in = cursor_of(binary->bare_runtime);
    for (BarePart part = 0; part < BARE_PART_COUNT; part++)
        firmware->parts[part] = firmware_number(firmware, &in, firmware->word_size);
    program->sections = g_array_new(false, false, sizeof(GElf_Shdr));
    GElf_Shdr section;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(program->elf, at));)
        if (gelf_getshdr(at, &section) && section.sh_flags & SHF_ALLOC &&
            section.sh_type != SHT_NOBITS)
            g_array_append_val(program->sections, section);
    return !in.failed || WRONG_CALL(error, "%s: a blkflow note in it is damaged", path);
}

/* Where the file has these bytes of the program, or -1. */
static off_t offset_of(const Program *program, uint64_t address, size_t size)
{
    EACH_ELEMENT (const GElf_Shdr, section, program->sections)
        if (address >= section->sh_addr && size <= section->sh_size &&
            address - section->sh_addr <= section->sh_size - size)
            return (off_t)(section->sh_offset + (address - section->sh_addr));
    return -1;
}

static bool load(const Program *program, uint64_t address, void *bytes, size_t size)
{
    return pread(program->fd, bytes, size, offset_of(program, address, size)) == (ssize_t)size;
}

static bool patch(const Program *program, uint64_t address, const void *bytes, size_t size)
{
    return pwrite(program->fd, bytes, size, offset_of(program, address, size)) == (ssize_t)size;
}

static bool patch_word(const Program *program, uint64_t address, uint64_t word)
{
    unsigned size = program->firmware->word_size;
    uint8_t bytes[sizeof word];
    for (unsigned i = 0; i < size; i++)
        bytes[program->firmware->is_big_endian ? size - 1 - i : i] = (uint8_t)(word >> 8 * i);
    return patch(program, address, bytes, size);
}

static uint64_t address_of_unit(const Firmware *firmware, const StoredUnit *unit)
{
    Cursor in = cursor_of(unit->note);
    cursor_take(&in, in.left - firmware->word_size);
    return firmware_number(firmware, &in, firmware->word_size);
}

static bool patch_build(const Program *program, const uint8_t *build)
{
    const Firmware *firmware = program->firmware;
    return patch(program, firmware->parts[BARE_ROOT] + firmware->word_size, build,
                 BARE_BUILD_SIZE) &&
           patch(program, firmware->parts[BARE_STAMP] + offsetof(BareStamp, build), build,
                 BARE_BUILD_SIZE);
}

/* Of the tables and all that is loaded, so a change to code without probes counts too. */
static Key digest_program(const Program *program)
{
    uint64_t digest = 0;
    EACH (const StoredUnit, unit, program->firmware->binary->units)
        digest = checksum(digest, unit->header.id, sizeof unit->header.id);
    EACH_ELEMENT (const GElf_Shdr, section, program->sections) {
        const Elf_Data *data = elf_getdata_rawchunk(program->elf, (int64_t)section->sh_offset,
                                                    section->sh_size, ELF_T_BYTE);
        digest = data ? checksum(digest, data->d_buf, data->d_size) : digest;
    }
    return key_of(&digest, sizeof digest);
}

bool firmware_finish(const char *path, GError **error)
{
    g_auto(Program) program = {.fd = -1};
    if (!program_open(&program, path, O_RDWR, error))
        return false;
    bool is_written = patch_build(&program, (uint8_t[BARE_BUILD_SIZE]){0});
    uint64_t previous = program.firmware->parts[BARE_ROOT];
    EACH (const StoredUnit, unit, program.firmware->binary->units) {
        uint64_t address = address_of_unit(program.firmware, unit);
        is_written &= patch_word(&program, previous, address);
        previous = address;
    }
    is_written &= patch_word(&program, previous, program.firmware->parts[BARE_LINKS]);
    Key build = digest_program(&program);
    return (is_written && patch_build(&program, (const uint8_t *)&build)) ||
           WRONG_CALL(error,
                      "%s: cannot write the list of its units; the linker script must keep "
                      "*(.rodata*) and *(.data)",
                      path);
}

static void add_array(Firmware *firmware, CellArray array)
{
    array.offset = firmware->size;
    firmware->size += array.are_flags ? round_up(array.count, 8) : array.count * 8;
    g_array_append_val(firmware->arrays, array);
}

/* Gives the words of a BareUnit. */
static bool load_unit(const Program *program, uint64_t address, uint64_t words[UNIT_WORDS])
{
    const Firmware *firmware = program->firmware;
    uint8_t bytes[UNIT_WORDS * sizeof(uint64_t)];
    Cursor in = cursor_over((ByteView){bytes, (size_t)UNIT_WORDS * firmware->word_size});
    if (!load(program, address, bytes, in.left))
        return false;
    for (size_t i = 0; i < UNIT_WORDS; i++)
        words[i] = firmware_number(firmware, &in, firmware->word_size);
    return true;
}

/* `next` is what the chain has for this unit, and becomes that for the next. */
static bool read_unit(const Program *program, const StoredUnit *unit, uint64_t *next)
{
    Firmware *firmware = program->firmware;
    uint64_t words[UNIT_WORDS];
    if (*next != address_of_unit(firmware, unit) || !load_unit(program, *next, words))
        return false;
    *next = words[UNIT_WORD(next)];
    add_array(firmware, (CellArray){words[UNIT_WORD(counters)], unit->header.counter_count,
                                    .are_counts = unit->header.counter_mode != COUNTERS_HIT});
    add_array(firmware,
              (CellArray){words[UNIT_WORD(flags)], unit->header.flag_count, .are_flags = true});
    return true;
}

static bool read_links(const Program *program, uint64_t address)
{
    uint64_t words[UNIT_WORDS];
    if (!load_unit(program, address, words) || words[UNIT_WORD(count_count)] > MOST_CELL_BYTES)
        return false;
    add_array(program->firmware, (CellArray){words[UNIT_WORD(counters)],
                                             words[UNIT_WORD(count_count)], .are_counts = true});
    return true;
}

static bool read_chain(const Program *program)
{
    Firmware *firmware = program->firmware;
    uint8_t root[sizeof(uint64_t) + BARE_BUILD_SIZE];
    Cursor in = cursor_over((ByteView){root, firmware->word_size + BARE_BUILD_SIZE});
    if (!load(program, firmware->parts[BARE_ROOT], root, in.left))
        return false;
    uint64_t next = firmware_number(firmware, &in, firmware->word_size);
    cursor_copy(&in, firmware->build, BARE_BUILD_SIZE);
    EACH (const StoredUnit, unit, firmware->binary->units)
        if (!read_unit(program, unit, &next))
            return false;
    firmware->links_start = firmware->size;
    return next == firmware->parts[BARE_LINKS] && (!next || read_links(program, next)) &&
           firmware->size <= MOST_CELL_BYTES;
}

Firmware *firmware_read(const char *path, GError **error)
{
    g_auto(Program) program = {.fd = -1};
    bool is_read =
        program_open(&program, path, O_RDONLY, error) &&
        (program.firmware->binary->units->len > 0 ||
         WRONG_CALL(error, "%s has no probes: compile its sources with 'blkflow cc'", path)) &&
        (read_chain(&program) ||
         WRONG_CALL(error, "%s: its list of units is damaged; link it again with 'blkflow cc'",
                    path));
    return is_read ? g_steal_pointer(&program.firmware) : NULL;
}

void firmware_free(Firmware *firmware)
{
    binary_free(firmware->binary);
    g_array_unref(firmware->arrays);
    g_free(firmware);
}
