/* SPDX-License-Identifier: MIT */
/* This reads a file as the kernel will: its first line if it is a script, else its program headers.
 */
#include "rt/common/program.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "rt/common/settings.h"
#include "rt/format/format.h"
#include "rt/format/note.h"

enum {
    LINE_SIZE = 256, /* as much of a script's first line as the kernel reads */
    HEAD_SIZE = 1024,
    MOST_INTERPRETERS = 5,
    MOST_SEGMENTS = 256,
    MOST_NOTES = 16, /* all but a few of them are units */
    NOTE_ALIGNMENT = 4
};

extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

/* Most of what is needed lies in the first bytes. */
typedef struct {
    int fd;
    size_t size;
    union {
        char bytes[HEAD_SIZE];
        Elf64_Ehdr wide;
        Elf32_Ehdr narrow;
    } head;
} File;

static bool read_at(const File *file, void *bytes, size_t size, uint64_t offset)
{
    if (offset > file->size || size > file->size - offset)
        return sys_read_at(file->fd, bytes, size, offset) == 0;
    memcpy(bytes, file->head.bytes + offset, size);
    return true;
}

static bool is_wide(const File *file)
{
    return file->head.wide.e_ident[EI_CLASS] == ELFCLASS64;
}

static bool read_segment(const File *file, size_t index, Elf64_Phdr *segment)
{
    if (is_wide(file))
        return index < file->head.wide.e_phnum &&
               read_at(file, segment, sizeof *segment,
                       file->head.wide.e_phoff + index * sizeof *segment);
    Elf32_Phdr narrow;
    if (index >= file->head.narrow.e_phnum ||
        !read_at(file, &narrow, sizeof narrow, file->head.narrow.e_phoff + index * sizeof narrow))
        return false;
    *segment = (Elf64_Phdr){
        .p_type = narrow.p_type, .p_offset = narrow.p_offset, .p_filesz = narrow.p_filesz};
    return true;
}

/* Only of a program that cannot preload does it matter whether it has the runtime, whose note may
 * come after any number of units. */
static void read_notes(const File *file, const Elf64_Phdr *segment, Program *program)
{
    struct {
        Elf64_Nhdr header;
        char owner[sizeof NOTE_OWNER];
    } note;
    int others = 0;
    for (uint64_t at = 0; at + sizeof note <= segment->p_filesz && others < MOST_NOTES &&
                          !(program->has_probes && program->kind == PROGRAM_LOADS) &&
                          read_at(file, &note, sizeof note, segment->p_offset + at);) {
        bool is_ours = note.header.n_namesz == sizeof NOTE_OWNER &&
                       memcmp(note.owner, NOTE_OWNER, sizeof NOTE_OWNER) == 0;
        program->has_probes |= is_ours && note.header.n_type == NOTE_TYPE;
        program->has_runtime |= is_ours && note.header.n_type == RUNTIME_NOTE_TYPE;
        others += !is_ours;
        at += note.header.n_namesz == 0
                  ? NOTE_ALIGNMENT
                  : sizeof note.header + round_up(note.header.n_namesz, NOTE_ALIGNMENT) +
                        round_up(note.header.n_descsz, NOTE_ALIGNMENT);
    }
}

static ProgramKind kind_by_loader(const File *file, const Elf64_Phdr *segment, bool must_record)
{
    char path[LINE_SIZE] = "";
    size_t size = segment->p_filesz < sizeof path ? segment->p_filesz : sizeof path - 1;
    if (own_header.e_machine == EM_X86_64 && file->head.narrow.e_machine == EM_386)
        return PROGRAM_NARROW;
    if (!is_wide(file) || file->head.wide.e_machine != own_header.e_machine ||
        !read_at(file, path, size, segment->p_offset + segment->p_filesz - size))
        return PROGRAM_FOREIGN;
    const char *name = text_last_name(path);
    bool is_glibc = text_after(name, "ld-linux") || text_after(name, "ld64.so") ||
                    text_after(name, "ld.so") || text_after(name, "ld-2.");
    return is_glibc || (text_after(name, "ld-musl") && !must_record) ? PROGRAM_LOADS
                                                                     : PROGRAM_FOREIGN;
}

/* What the kernel gives AT_SECURE for. */
static bool gains_rights(int fd, const struct stat *status)
{
    long user = sys_call(SYS_getuid), group = sys_call(SYS_getgid);
    long effective_user = sys_call(SYS_geteuid), effective_group = sys_call(SYS_getegid);
    if (user < 0 || group < 0 || effective_user < 0 || effective_group < 0)
        return status->st_mode & (S_ISUID | S_ISGID);
    bool sets_user = status->st_mode & S_ISUID;
    bool sets_group = (status->st_mode & (S_ISGID | S_IXGRP)) == (S_ISGID | S_IXGRP);
    bool has_capabilities = user != 0 && sys_call(SYS_fgetxattr, fd, "security.capability") > 0;
    struct statfs system;
    if ((sets_user || sets_group || has_capabilities) &&
        (sys_call(SYS_prctl, PR_GET_NO_NEW_PRIVS) == 1 ||
         (sys_call(SYS_fstatfs, fd, &system) == 0 && system.f_flags & ST_NOSUID)))
        sets_user = sets_group = has_capabilities = false;
    return has_capabilities || user != (sets_user ? status->st_uid : effective_user) ||
           group != (sets_group ? status->st_gid : effective_group);
}

static Program read_elf(const File *file, const struct stat *status)
{
    Program program = {.kind = PROGRAM_STATIC};
    Elf64_Phdr segment, loader = {0};
    for (size_t i = 0; i < MOST_SEGMENTS && read_segment(file, i, &segment); i++)
        if (segment.p_type == PT_INTERP) {
            loader = segment;
            program.kind = kind_by_loader(file, &loader, true);
        }
    for (size_t i = 0; i < MOST_SEGMENTS && read_segment(file, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            read_notes(file, &segment, &program);
    if (program.kind == PROGRAM_FOREIGN && (!program.has_probes || program.has_runtime))
        program.kind = kind_by_loader(file, &loader, false);
    if ((program.kind == PROGRAM_LOADS || program.kind == PROGRAM_STATIC) &&
        gains_rights(file->fd, status))
        program.kind = PROGRAM_SECURE;
    return program;
}

static void find_interpreter(const File *file, char path[LINE_SIZE])
{
    const char *next = file->head.bytes + strlen("#!");
    const char *end = file->head.bytes + (file->size < LINE_SIZE ? file->size : LINE_SIZE);
    while (next < end && (*next == ' ' || *next == '\t'))
        next++;
    while (next < end && *next != ' ' && *next != '\t' && *next != '\n')
        *path++ = *next++;
    *path = '\0';
}

static bool is_executable(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
}

/* Where the exec is going to fail, any answer will do. But posix_spawn may look in another
 * directory, and execvp gives what is no program to the shell, so it is the likeliest one. */
Program program_at(int directory, const char *path)
{
    char interpreter[LINE_SIZE];
    for (int depth = 0; depth < MOST_INTERPRETERS; depth++) {
        struct stat status;
        Problem problem = sys_stat(directory, path, &status);
        if (problem || !is_executable(&status))
            return (Program){.kind = problem < 0 ? PROGRAM_UNKNOWN : PROGRAM_LOADS};
        File file = {.fd = *path ? (int)sys_call(SYS_openat, directory, path, O_RDONLY | O_CLOEXEC)
                                 : directory};
        if (file.fd < 0 && errno == EACCES) /* it may only be run */
            return (Program){.kind = gains_rights(-1, &status) ? PROGRAM_SECURE : PROGRAM_LOADS};
        long size = sys_call(SYS_pread64, file.fd, file.head.bytes, sizeof file.head.bytes, 0);
        file.size = size > 0 ? size : 0;
        Program program = {.kind = size < 0 ? PROGRAM_UNKNOWN : PROGRAM_LOADS};
        if (file.size >= sizeof file.head.wide && text_after(file.head.bytes, ELFMAG))
            program = read_elf(&file, &status);
        if (*path && file.fd >= 0)
            sys_close(file.fd);
        if (!text_after(file.head.bytes, "#!"))
            return program;
        find_interpreter(&file, interpreter);
        directory = AT_FDCWD;
        path = interpreter;
    }
    return (Program){.kind = PROGRAM_UNKNOWN};
}

Program program_named(const char *name, const char *search)
{
    size_t size = strlen(name);
    if (text_last_name(name) != name)
        return program_at(AT_FDCWD, name);
    for (const char *next = search ? search : "/bin:/usr/bin", *end = next;; next = ++end) {
        while (*end && *end != ':')
            end++;
        size_t length = end - next;
        if (length + size + 2 <= PATH_MAX) {
            char path[length + size + 2];
            struct stat status;
            memcpy(path, next, length);
            text_copy(text_copy(path + length, length ? "/" : ""), name);
            if (sys_stat(AT_FDCWD, path, &status) == 0 && is_executable(&status))
                return program_at(AT_FDCWD, path);
        }
        if (!*end)
            return (Program){.kind = PROGRAM_UNKNOWN};
    }
}

Problem program_loss(Program program)
{
    if (!program.has_probes || program.kind == PROGRAM_LOADS)
        return 0;
    return program.kind == PROGRAM_SECURE   ? PROBLEM_SET_ID
           : program.has_runtime            ? 0
           : program.kind == PROGRAM_STATIC ? PROBLEM_STATIC
                                            : PROBLEM_FOREIGN;
}

/* Whoever sets LD_PRELOAD on the way has seen to it. */
const char *program_launched_by(char *const *arguments, const char *search)
{
    if (!arguments || !*arguments)
        return NULL;
    while (*++arguments && !text_after(*arguments, "LD_PRELOAD=")) {
        struct stat status;
        if (text_last_name(*arguments) != *arguments &&
            (sys_stat(AT_FDCWD, *arguments, &status) != 0 || !is_executable(&status)))
            continue;
        Program named = program_named(*arguments, search);
        if (named.kind != PROGRAM_UNKNOWN)
            return named.has_probes && !named.has_runtime ? *arguments : NULL;
    }
    return NULL;
}
