/* Why a program or library might record nothing. */
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/base/file_types.h"
#include "tools/base/paths.h"
#include "tools/base/text.h"
#include "tools/cli/doctor/doctor.h"
#include "tools/coverage/model/runs.h"
#include "tools/data/units/binary.h"

typedef struct {
    bool is_linked; /* an executable or a shared library */
    bool is_static, has_runtime;
    int machine;
} Shape;

/* A text of the runtime's that no stripping removes. */
#define RUNTIME_TEXT "BLKFLOW_TEST"

static Shape shape_of(const char *path)
{
    Shape shape = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header)) {
        size_t size;
        const char *bytes = elf_rawfile(elf, &size);
        shape = (Shape){header.e_type != ET_REL, header.e_entry != 0,
                        bytes && memmem(bytes, size, RUNTIME_TEXT, sizeof RUNTIME_TEXT),
                        header.e_machine};
        GElf_Phdr segment;
        for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
            shape.is_static &= segment.p_type != PT_INTERP;
    }
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return shape;
}

static void check_shape(GArray *findings, const char *path, Shape shape)
{
    struct stat status;
    if (shape.is_static && !shape.has_runtime)
        find(findings, "link it with librtblk.a, as 'blkflow cc -static' does",
             "%s is linked statically, so the runtime cannot be preloaded", path);
    if (stat(path, &status) == 0 && status.st_mode & (S_ISUID | S_ISGID))
        find(findings, "test a copy without that mode",
             "%s is set-user-ID or set-group-ID, and records nothing for another user", path);
    if (shape.machine != shape_of("/proc/self/exe").machine && !shape.has_runtime)
        find(findings, "link it with 'blkflow cc', which adds the runtime for its target",
             "%s is for another processor", path);
}

static void check_runs(GArray *findings, const Binary *binary, const Inputs *inputs)
{
    g_autofree char *path = path_resolve(binary->path);
    guint current = 0, earlier = 0;
    for (guint i = 0; inputs && i < inputs->databases->len; i++) {
        const GPtrArray *runs = ((const Database *)inputs->databases->pdata[i])->runs;
        for (guint j = 0; j < runs->len; j++) {
            const GPtrArray *modules = ((const Run *)runs->pdata[j])->modules;
            EACH (const Module, module, modules) {
                bool is_same = same_units(module->units, binary->units);
                current += is_same;
                earlier += !is_same && g_str_equal(module->path, path);
            }
        }
    }
    if (current > 0)
        find(findings, NULL, "%s has %u recorded run%s", binary->path, current, plural(current));
    else
        find(findings,
             binary->bare_runtime
                 ? "have it call blkflow_dump, and give its console's log to 'blkflow import'"
                 : "run it under 'blkflow run --'; if its environment is cleared on the way, as by "
                   "sudo or 'env -i', link it with librtblk.a",
             earlier ? "%s has been rebuilt since it was recorded" : "%s has no recorded run",
             binary->path);
}

void check_binary(GArray *findings, const char *path, const Inputs *inputs)
{
    g_autoptr(GError) error = NULL;
    Binary *binary = is_binary(path) ? binary_read(path, &error) : NULL;
    if (!binary) {
        find(findings,
             error ? "build it again with this blkflow"
                   : "name the program that it starts; libtool keeps that in .libs",
             "%s%s", error ? error->message : path, error ? "" : " is not an ELF file");
        return;
    }
    Shape shape = shape_of(path);
    if (binary->units->len == 0)
        find(findings,
             "clean the build, since make does not notice another compiler, and build with "
             "CC='blkflow cc' CXX='blkflow c++'; under -flto, only linked files have probes",
             "%s has no probes", path);
    else
        find(findings, NULL, "%s has probes from %u source file%s", path, binary->units->len,
             plural(binary->units->len));
    if (shape.is_linked && binary->units->len > 0) {
        if (!binary->bare_runtime)
            check_shape(findings, path, shape);
        check_runs(findings, binary, inputs);
    }
    binary_free(binary);
}
