/* SPDX-License-Identifier: MIT */
/* Paths and settings, found without realpath (which allocates) and getenv (which tests mock). */
#include "rt/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What follows `prefix` in `text`, or NULL if it does not start so. */
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

char **setting_entry(const char *name)
{
    for (char **entry = environ; entry && *entry; entry++) {
        const char *rest = after(*entry, name);
        if (rest && *rest == '=')
            return entry;
    }
    return NULL;
}

const char *setting(const char *name)
{
    char **entry = setting_entry(name);
    const char *value = entry ? *entry + strlen(name) + 1 : "";
    return *value ? value : NULL;
}

static bool append(Path *path, const char *text)
{
    size_t used = strlen(path->text), size = strlen(text) + 1;
    if (size > sizeof path->text - used)
        return false;
    memcpy(path->text + used, text, size);
    return true;
}

/* Leaves the name relative if the directory has none that fits. */
static bool make_absolute(Path *path, const char *name)
{
    if (*name != '/' && syscall(SYS_getcwd, path->text, sizeof path->text) > 0 &&
        path->text[0] == '/' && (!path->text[1] || append(path, "/")) && append(path, name))
        return true;
    path->text[0] = '\0';
    return append(path, name);
}

static bool read_link(const char *link, Path *path)
{
    long size = syscall(SYS_readlinkat, AT_FDCWD, link, path->text, sizeof path->text - 1);
    path->text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

static bool resolve(const char *name, Path *path)
{
    int fd = sys_open(name, O_PATH);
    if (fd < 0)
        return false;
    char link[32] = "/proc/self/fd/";
    size_t last = strlen(link);
    for (int rest = fd; rest >= 10; rest /= 10)
        last++;
    for (int rest = fd; link[last] == '\0'; rest /= 10)
        link[last--] = (char)('0' + rest % 10);
    bool found = read_link(link, path);
    sys_close(fd);
    return found;
}

static const char *invoked_name(void)
{
    const char *name = (const char *)getauxval(AT_EXECFN);
    return name ? name : "program";
}

/* After `ld.so PROGRAM`, the kernel takes the loader for the executable. */
static bool started_through_loader(void)
{
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    for (size_t i = 0; i < getauxval(AT_PHNUM); i++)
        if (segments[i].p_type == PT_INTERP)
            return getauxval(AT_BASE) == 0;
    return false;
}

void module_path(const char *name, Path *path)
{
    if (!*name && !started_through_loader() && read_link("/proc/self/exe", path))
        return;
    if (!*name)
        name = invoked_name();
    if (!resolve(name, path))
        make_absolute(path, name);
}

static const char *program_name(void)
{
    static Path executable;
    const char *name = invoked_name();
    if (after(name, "/proc/") || after(name, "/dev/fd/")) {
        module_path("", &executable);
        name = executable.text;
    }
    for (const char *next = name; *next; next++)
        if (*next == '/')
            name = next + 1;
    return name;
}

Problem database_path(Path *path)
{
    const char *chosen = setting("BLKFLOW_DB");
    bool fits = chosen ? make_absolute(path, chosen)
                       : make_absolute(path, program_name()) && append(path, ".blkdb");
    return fits ? 0 : ENAMETOOLONG;
}

bool add_command_line(Scratch *out)
{
    static Path words;
    int fd = sys_open("/proc/self/cmdline", O_RDONLY);
    long size = fd < 0 ? 0 : syscall(SYS_read, fd, words.text, sizeof words.text - 1);
    if (fd >= 0)
        sys_close(fd);
    const char *name = program_name();
    size_t first = size > 0 ? strlen(words.text) : 0,
           end = size > 0 ? size - !words.text[size - 1] : 0;
    for (size_t i = first; i < end; i++)
        words.text[i] = (char)(words.text[i] ? words.text[i] : ' ');
    return scratch_add(out, name, strlen(name)) &&
           scratch_add(out, words.text + first, end - first);
}

const char *key_setting(const char *name, Key *key)
{
    const char *text = setting(name);
    Key found = *key = (Key){0};
    for (size_t i = 0; text && i < 2 * sizeof found; i++, text++) {
        int digit = *text <= '9' ? *text - '0' : *text - 'a' + 10;
        if (digit < 0 || digit > 15)
            return NULL;
        ((uint8_t *)&found)[i / 2] |= i % 2 ? digit : digit << 4;
    }
    *key = found;
    return text;
}
