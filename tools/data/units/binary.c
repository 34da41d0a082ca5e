/* Notes are taken from the sections, or from the segments of a file that has lost its section
 * table. They are always walked with an alignment of 4, which is what the plugin gives them,
 * whatever alignment the linker gave to the whole. */
#include "tools/data/units/binary.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "plugin/common/digest.h"
#include "rt/format/bare.h"
#include "rt/format/coupling.h"
#include "tools/base/bounded.h"
#include "tools/base/file_types.h"
#include "tools/base/out_of_memory.h"
#include "tools/base/paths.h"

static bool refuse(GError **error, const char *cause)
{
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, cause);
    return false;
}

static bool add_unit(Binary *binary, const char *descriptor, size_t size, GError **error)
{
    NoteHeader header = {0};
    memcpy(&header, descriptor, MIN(size, sizeof header));
    if (header.version > NOTE_VERSION) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "its tables have version %u, and this blkflow reads versions 1 to %u; "
                    "use a later blkflow",
                    header.version, NOTE_VERSION);
        return false;
    }
    if (header.version == 0 || header.header_size < sizeof header ||
        (uint64_t)header.header_size + header.packed_size > size)
        return refuse(error, "a blkflow note in it is damaged");
    if (!limit_allows(LIMIT_TABLE, "a table in it", header.table_size, error))
        return false;
    out_of_memory_note_input(binary->path, header.table_size);
    StoredUnit *unit = g_new(StoredUnit, 1);
    *unit = (StoredUnit){.header = header, .note = g_bytes_new(descriptor, size)};
    g_ptr_array_add(binary->units, unit);
    return true;
}

static bool is_note(const GElf_Nhdr *note, const char *owner, const char *wanted, uint32_t type)
{
    return note->n_type == type && note->n_namesz == strlen(wanted) + 1 &&
           memcmp(owner, wanted, note->n_namesz) == 0;
}

/* `ours` says that the bytes are the plugin's section, in which any other content is damage. */
static bool read_notes(Binary *binary, Elf *elf, const char *bytes, size_t size, bool ours,
                       GError **error)
{
    bool is_big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;
    size_t offset = 0;
    while (size - offset >= sizeof(GElf_Nhdr)) {
        GElf_Nhdr note;
        memcpy(&note, bytes + offset, sizeof note);
        if (is_big_endian)
            note = (GElf_Nhdr){GUINT32_FROM_BE(note.n_namesz), GUINT32_FROM_BE(note.n_descsz),
                               GUINT32_FROM_BE(note.n_type)};
        if (note.n_namesz == 0) {
            offset += sizeof note.n_namesz; /* padding */
            continue;
        }
        uint64_t owner = offset + sizeof note;
        uint64_t descriptor = owner + (note.n_namesz + UINT64_C(3)) / 4 * 4;
        bool fits = descriptor + note.n_descsz <= size;
        bool wanted = fits && is_note(&note, bytes + owner, NOTE_OWNER, NOTE_TYPE);
        if (fits && !binary->build_id && is_note(&note, bytes + owner, "GNU", NT_GNU_BUILD_ID))
            binary->build_id = g_bytes_new(bytes + descriptor, note.n_descsz);
        bool is_runtime = fits && is_note(&note, bytes + owner, NOTE_OWNER, BARE_RUNTIME_NOTE_TYPE);
        if (is_runtime && !binary->bare_runtime)
            binary->bare_runtime = g_bytes_new(bytes + descriptor, note.n_descsz);
        if (ours && !wanted && !is_runtime &&
            !(fits && is_note(&note, bytes + owner, NOTE_OWNER, COUPLING_NOTE_TYPE)))
            return refuse(error, "a blkflow note in it is damaged");
        if (wanted && !add_unit(binary, bytes + descriptor, note.n_descsz, error))
            return false;
        offset = MIN(size, descriptor + (note.n_descsz + UINT64_C(3)) / 4 * 4);
    }
    return true;
}

static bool read_range(Binary *binary, Elf *elf, uint64_t offset, uint64_t size, bool ours,
                       GError **error)
{
    if (!limit_allows(LIMIT_NOTES, "a section of it", size, error))
        return false;
    out_of_memory_note_input(binary->path, size);
    /* Unlike elf_rawfile, this works on a file that is too large to be mapped. */
    errno = 0;
    Elf_Data *data = size ? elf_getdata_rawchunk(elf, (int64_t)offset, size, ELF_T_BYTE) : NULL;
    if (size && !data)
        return refuse(error,
                      errno == ENOMEM ? "its notes do not fit in memory" : "it is cut short");
    return !data || read_notes(binary, elf, data->d_buf, size, ours, error);
}

static char *source_name(Elf *elf, Elf_Scn *symbols)
{
    GElf_Shdr header;
    Elf_Data *data = symbols && gelf_getshdr(symbols, &header) ? elf_getdata(symbols, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            return g_path_get_basename(name);
    }
    return g_strdup("");
}

/* Each entry has a name, the name of its group, and 14 bytes that vary with the options. */
static uint64_t digest_names(Elf_Scn *section)
{
    const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    uint64_t digest = 0;
    for (size_t at = 0; data && data->d_buf && at < data->d_size; at += 14) {
        for (int text = 0; text < 2 && at < data->d_size; text++) {
            const char *start = (const char *)data->d_buf + at;
            size_t length = strnlen(start, data->d_size - at);
            digest += digest_add(DIGEST_START, start, length);
            at += length + 1;
        }
    }
    return digest;
}

/* GCC keeps the note of such an object in a section of its own, named for the variable. */
static void note_unlinked(Binary *binary, Elf *elf, size_t names)
{
    Elf_Scn *symbols = NULL, *lto_symbols = NULL;
    bool has_note = false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = elf_strptr(elf, names, gelf_getshdr(section, &header)->sh_name);
        has_note |= g_str_has_prefix(name, ".gnu.lto___blkflow_note.");
        symbols = header.sh_type == SHT_SYMTAB ? section : symbols;
        lto_symbols = g_str_has_prefix(name, ".gnu.lto_.symtab.") ? section : lto_symbols;
    }
    if (has_note)
        g_array_append_vals(binary->unlinked,
                            &(UnlinkedObject){source_name(elf, symbols), digest_names(lto_symbols)},
                            1);
}

static bool read_sections(Binary *binary, Elf *elf, GError **error)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0 || !elf_nextscn(elf, NULL))
        return refuse(error, "it is cut short");
    guint before = binary->units->len;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name)
            return refuse(error, "its section table is damaged");
        bool ours = (strcmp(name, NOTE_SECTION) == 0 || strcmp(name, BARE_NOTE_SECTION) == 0) &&
                    header.sh_type != SHT_NOBITS;
        if ((ours || header.sh_type == SHT_NOTE) &&
            !read_range(binary, elf, header.sh_offset, header.sh_size, ours, error))
            return false;
    }
    if (binary->units->len == before)
        note_unlinked(binary, elf, names);
    return true;
}

static bool read_segments(Binary *binary, Elf *elf, GError **error)
{
    size_t count;
    if (elf_getphdrnum(elf, &count) != 0)
        return refuse(error, "its segment table is damaged");
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(elf, (int)i, &header))
            return refuse(error, "its segment table is damaged");
        if (header.p_type == PT_NOTE &&
            !read_range(binary, elf, header.p_offset, header.p_filesz, false, error))
            return false;
    }
    return true;
}

static bool read_elf(Binary *binary, Elf *elf, GError **error)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return refuse(error, "its ELF header is cut short or damaged");
    return header.e_shoff ? read_sections(binary, elf, error) : read_segments(binary, elf, error);
}

/* Where the member's header says that it ends. elf_getarhdr would shorten it to fit the file. */
static uint64_t declared_end(int descriptor, Elf *member)
{
    struct ar_hdr header;
    if (pread(descriptor, &header, sizeof header, elf_getaroff(member)) != sizeof header)
        return 0;
    g_autofree char *size = g_strndup(header.ar_size, sizeof header.ar_size);
    return elf_getaroff(member) + sizeof header + g_ascii_strtoull(size, NULL, 10);
}

/* Only the index shows that an archive was cut between two members. */
static bool index_fits(Elf *archive, uint64_t size)
{
    for (const Elf_Arsym *symbol = elf_getarsym(archive, NULL); symbol && symbol->as_name; symbol++)
        if (symbol->as_off >= size)
            return false;
    return true;
}

/* libelf ends the walk in the same way at the end and at damage, so the members must be seen to
 * fill the file. */
static bool read_archive(Binary *binary, int descriptor, Elf *archive, GError **error)
{
    uint64_t end = SARMAG;
    Elf_Cmd command = ELF_C_READ_MMAP;
    for (Elf *member; (member = elf_begin(descriptor, command, archive));) {
        end = declared_end(descriptor, member);
        bool intact = elf_kind(member) != ELF_K_ELF || read_elf(binary, member, error);
        command = elf_next(member);
        elf_end(member);
        if (!intact)
            return false;
    }
    uint64_t size = lseek(descriptor, 0, SEEK_END);
    return ((size == end || size == end + end % 2) && index_fits(archive, size)) ||
           refuse(error, "it is cut short or damaged");
}

static bool read_file(Binary *binary, GError **error)
{
    if (path_starts_with(binary->path, THIN_ARCHIVE_MAGIC))
        return refuse(error, "a thin archive holds no code; name its object files");
    int descriptor = open(binary->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return refuse(error, g_strerror(errno));
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool intact = elf_kind(elf) == ELF_K_AR ? read_archive(binary, descriptor, elf, error)
                                            : read_elf(binary, elf, error);
    elf_end(elf);
    close(descriptor);
    return intact;
}

static void clear_unlinked(void *object)
{
    g_free(((UnlinkedObject *)object)->source);
}

Binary *binary_read(const char *path, GError **error)
{
    Binary *binary = g_new(Binary, 1);
    *binary =
        (Binary){.path = g_strdup(path), .units = g_ptr_array_new_with_free_func(stored_unit_free)};
    binary->unlinked = g_array_new(false, false, sizeof(UnlinkedObject));
    g_array_set_clear_func(binary->unlinked, clear_unlinked);
    if (read_file(binary, error))
        return binary;
    g_prefix_error(error, "%s: ", path);
    binary_free(binary);
    return NULL;
}

void binary_free(Binary *binary)
{
    g_free(binary->path);
    g_ptr_array_unref(binary->units);
    g_array_unref(binary->unlinked);
    g_bytes_unref(binary->build_id);
    g_bytes_unref(binary->bare_runtime);
    g_free(binary);
}
