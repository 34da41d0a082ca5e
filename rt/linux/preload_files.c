/* SPDX-License-Identifier: MIT */
/* The wrappers of libc's functions that take a path, a variable's name or a socket's address. They
 * only take notes, for the journal. Inside libc these call one another directly, so each needs its
 * own, also the variants that _FORTIFY_SOURCE and earlier versions of glibc use.
 *
 * All their arguments are integers and pointers, which the calling conventions pass alike. So one
 * macro serves, with the arguments as `a` to `f`.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <string.h>

#include "rt/common/settings.h"
#include "rt/linux/guest.h"
#include "rt/linux/preload_lookup.h"
#include "rt/linux/preload_next.h"
#include "rt/linux/preload_uses.h"
#include "rt/linux/runtime.h"

typedef long Function(long first, ...);

/* `before` is an expression, whose value `after` finds in `was`. */
#define WRAP_AROUND(name, before, after)                                                           \
    EXPORT long wrap_##name(long a, long b, long c, long d, long e, long f) __asm__(#name);        \
    long wrap_##name(long a, long b, long c, long d, long e, long f)                               \
    {                                                                                              \
        static void *cache;                                                                        \
        Function *function = (Function *)next_function(&cache, #name);                             \
        if (!journal_is_open())                                                                    \
            return function(a, b, c, d, e, f);                                                     \
        int error = errno;                                                                         \
        __attribute__((unused)) bool was = before;                                                 \
        errno = error;                                                                             \
        long result = function(a, b, c, d, e, f);                                                  \
        KEEP_ERRNO;                                                                                \
        after;                                                                                     \
        return result;                                                                             \
    }
#define WRAP(name, after) WRAP_AROUND(name, false, after)

#define TEXT(argument) ((const char *)(argument))
#define HERE AT_FDCWD

/* How a result tells of success. */
#define NOT_NEGATIVE ((int)result >= 0)
#define NOT_NULL (result != 0)
#define ZERO ((int)result == 0)

#define USES(name, kind, directory, path, has_worked)                                              \
    WRAP(name, note_use(kind, (int)(directory), TEXT(path), has_worked))
#define OPENS(name, directory, path, flags, has_worked)                                            \
    WRAP_AROUND(name, open_would_create((int)(directory), TEXT(path), (int)(flags)),               \
                note_open((int)(directory), TEXT(path), (int)(flags), was, has_worked))
#define NAMES(name, old_directory, old, new_directory, new, moves)                                 \
    WRAP(name, note_second_name((int)(old_directory), TEXT(old), (int)(new_directory), TEXT(new),  \
                                moves, ZERO))
#define UNSEEN(name, what)                                                                         \
    WRAP(name, journal_text(ENTRY_UNSEEN, NOT_NEGATIVE ? (what) : NULL, NULL))

/* For a function and its twin with large offsets. */
#define BOTH(wrapper, name, ...) wrapper(name, __VA_ARGS__) wrapper(name##64, __VA_ARGS__)

static void note_shared(const char *prefix, const char *name, int flags)
{
    char path[sizeof "/dev/shm/sem." + NAME_MAX];
    while (*name == '/')
        name++;
    if (strlen(name) > NAME_MAX)
        return;
    text_copy(text_copy(text_copy(path, "/dev/shm/"), prefix), name);
    journal_path(flags & O_CREAT ? ENTRY_MADE : ENTRY_READ, HERE, path);
}

/* clang-format off */
BOTH(OPENS, open, HERE, a, b, NOT_NEGATIVE)
BOTH(OPENS, openat, a, b, c, NOT_NEGATIVE)
BOTH(OPENS, creat, HERE, a, O_WRONLY | O_TRUNC, NOT_NEGATIVE)
OPENS(__open_2, HERE, a, b, NOT_NEGATIVE)
OPENS(__open64_2, HERE, a, b, NOT_NEGATIVE)
OPENS(__openat_2, a, b, c, NOT_NEGATIVE)
OPENS(__openat64_2, a, b, c, NOT_NEGATIVE)
BOTH(OPENS, fopen, HERE, a, flags_of_mode(TEXT(b)), NOT_NULL)
BOTH(OPENS, freopen, HERE, a, flags_of_mode(TEXT(b)), NOT_NULL)
OPENS(setmntent, HERE, a, flags_of_mode(TEXT(b)), NOT_NULL)
OPENS(posix_spawn_file_actions_addopen, HERE, c, d, ZERO)

BOTH(USES, stat, ENTRY_STATUS, HERE, a, ZERO)
BOTH(USES, lstat, ENTRY_STATUS, HERE, a, ZERO)
BOTH(USES, fstatat, ENTRY_STATUS, a, b, ZERO)
BOTH(USES, __xstat, ENTRY_STATUS, HERE, b, ZERO)
BOTH(USES, __lxstat, ENTRY_STATUS, HERE, b, ZERO)
BOTH(USES, __fxstatat, ENTRY_STATUS, b, c, ZERO)
USES(statx, ENTRY_STATUS, a, b, ZERO)

USES(access, ENTRY_LOOKED, HERE, a, ZERO)
USES(eaccess, ENTRY_LOOKED, HERE, a, ZERO)
USES(euidaccess, ENTRY_LOOKED, HERE, a, ZERO)
USES(faccessat, ENTRY_LOOKED, a, b, ZERO)
USES(readlink, ENTRY_LOOKED, HERE, a, NOT_NEGATIVE)
USES(readlinkat, ENTRY_LOOKED, a, b, NOT_NEGATIVE)
USES(__readlink_chk, ENTRY_LOOKED, HERE, a, NOT_NEGATIVE)
USES(__readlinkat_chk, ENTRY_LOOKED, a, b, NOT_NEGATIVE)
USES(realpath, ENTRY_LOOKED, HERE, a, NOT_NULL)
USES(__realpath_chk, ENTRY_LOOKED, HERE, a, NOT_NULL)
USES(canonicalize_file_name, ENTRY_LOOKED, HERE, a, NOT_NULL)
USES(chmod, ENTRY_LOOKED, HERE, a, ZERO)
USES(fchmodat, ENTRY_LOOKED, a, b, ZERO)
BOTH(USES, statfs, ENTRY_LOOKED, HERE, a, ZERO)
BOTH(USES, statvfs, ENTRY_LOOKED, HERE, a, ZERO)
USES(utmpname, ENTRY_READ, HERE, a, ZERO)
USES(catopen, ENTRY_READ, HERE, a, result != -1)

USES(opendir, ENTRY_LISTED, HERE, a, NOT_NULL)
BOTH(USES, scandir, ENTRY_LISTED, HERE, a, NOT_NEGATIVE)
BOTH(USES, scandirat, ENTRY_LISTED, a, b, NOT_NEGATIVE)
WRAP(fdopendir, journal_path(ENTRY_LISTED, (int)a, NOT_NULL ? "" : NULL))
WRAP(getdents64, journal_path(ENTRY_LISTED, (int)a, NOT_NEGATIVE ? "" : NULL))

/* A walk may change the directory, but only within the tree that is noted. */
#define WALKS(name, paths) WRAP_AROUND(name, (note_walks(paths), false), journal_moves())
BOTH(WALKS, ftw, ((char *[]){(char *)a, NULL}))
BOTH(WALKS, nftw, ((char *[]){(char *)a, NULL}))
WALKS(fts_open, (char **)a)
WALKS(fts64_open, (char **)a)
WRAP(fts_read, journal_moves())
WRAP(fts64_read, journal_moves())
WRAP(fts_close, journal_moves())
WRAP(fts64_close, journal_moves())
BOTH(WRAP, glob, journal_path(ENTRY_GLOBBED, HERE, TEXT(a)))
WRAP(wordexp, journal_path(ENTRY_GLOBBED, HERE, TEXT(a)))
WRAP(bindtextdomain,
     journal_path(ENTRY_WALKED, HERE, b && !text_after(TEXT(b), "/usr/share/") ? TEXT(b) : NULL))

USES(mkdir, ENTRY_MADE, HERE, a, ZERO)
USES(mkdirat, ENTRY_MADE, a, b, ZERO)
USES(mkdtemp, ENTRY_MADE, HERE, a, NOT_NULL)
USES(mkfifo, ENTRY_MADE, HERE, a, ZERO)
USES(mkfifoat, ENTRY_MADE, a, b, ZERO)
USES(mknod, ENTRY_MADE, HERE, a, ZERO)
USES(mknodat, ENTRY_MADE, a, b, ZERO)
BOTH(USES, mkstemp, ENTRY_MADE, HERE, a, NOT_NEGATIVE)
BOTH(USES, mkostemp, ENTRY_MADE, HERE, a, NOT_NEGATIVE)
BOTH(USES, mkstemps, ENTRY_MADE, HERE, a, NOT_NEGATIVE)
BOTH(USES, mkostemps, ENTRY_MADE, HERE, a, NOT_NEGATIVE)
USES(unlink, ENTRY_MADE, HERE, a, ZERO)
USES(unlinkat, ENTRY_MADE, a, b, ZERO)
USES(remove, ENTRY_MADE, HERE, a, ZERO)
USES(rmdir, ENTRY_MADE, HERE, a, ZERO)
BOTH(USES, truncate, b == 0 ? ENTRY_MADE : ENTRY_WROTE, HERE, a, ZERO)
NAMES(rename, HERE, a, HERE, b, true)
NAMES(renameat, a, b, c, d, true)
NAMES(renameat2, a, b, c, d, true)
NAMES(link, HERE, a, HERE, b, false)
NAMES(linkat, a, b, c, d, false)
WRAP(symlink, note_symlink(TEXT(a), HERE, TEXT(b), ZERO))
WRAP(symlinkat, note_symlink(TEXT(a), (int)b, TEXT(c), ZERO))

WRAP(chdir, (journal_moves(), ZERO ? journal_path(ENTRY_LOOKED, HERE, "")
                                   : note_use(ENTRY_LOOKED, HERE, TEXT(a), false)))
WRAP(fchdir, journal_moves())
WRAP(daemon, journal_moves())
UNSEEN(mount, "mounts a file system")

WRAP(getenv, journal_text(ENTRY_VARIABLE, TEXT(a), NULL))
WRAP(secure_getenv, journal_text(ENTRY_VARIABLE, TEXT(a), NULL))

WRAP(bind, note_bound((int)a))
WRAP(listen, note_bound((int)a))
WRAP(connect, note_contact((const struct sockaddr *)b, (socklen_t)c, ZERO))
WRAP(sendto, note_contact((const struct sockaddr *)e, (socklen_t)f, NOT_NEGATIVE))
WRAP(sendmsg, NOT_NEGATIVE ? note_contact(((const struct msghdr *)b)->msg_name,
                                          ((const struct msghdr *)b)->msg_namelen, true)
                           : (void)0)
WRAP(shm_open, NOT_NEGATIVE ? note_shared("", TEXT(a), (int)b) : (void)0)
WRAP(sem_open, NOT_NULL ? note_shared("sem.", TEXT(a), (int)b) : (void)0)

WRAP_AROUND(dlclose, (journal_libraries(), false), (void)0)
/* clang-format on */

__attribute__((noinline)) static void note_library(const char *name)
{
    KEEP_ERRNO;
    if (name && text_last_name(name) == name)
        journal_text(ENTRY_DLOPENED, name, NULL);
    else if (name && *name != '$')
        journal_path(ENTRY_LOADED, HERE, name);
    else if (name)
        journal_text(ENTRY_DLOPENED, text_last_name(name), NULL);
}

/* The loader tells by the return address whose search path and namespace hold. So this must end in
 * a jump, and the Makefile has it optimized. */
EXPORT void *wrap_dlopen(const char *name, int flags) __asm__("dlopen");
void *wrap_dlopen(const char *name, int flags)
{
    static void *cache;
    note_library(name);
    return ((void *(*)(const char *, int))next_function(&cache, "dlopen"))(name, flags);
}

/* The runtime cannot see into another namespace. */
EXPORT void *wrap_dlmopen(long space, const char *name, int flags) __asm__("dlmopen");
void *wrap_dlmopen(long space, const char *name, int flags)
{
    static void *cache;
    note_library(name);
    run_recalls_areas();
    return ((void *(*)(long, const char *, int))next_function(&cache, "dlmopen"))(space, name,
                                                                                  flags);
}

void note_system_call(long number, const long arguments[SYS_ARGUMENTS], long result)
{
    KEEP_ERRNO;
    const long *a = arguments;
    switch (number) {
#ifdef SYS_open
    case SYS_open:
        note_open(HERE, TEXT(a[0]), (int)a[1], false, NOT_NEGATIVE);
        break;
    case SYS_stat:
    case SYS_lstat:
    case SYS_access:
    case SYS_readlink:
        note_use(ENTRY_STATUS, HERE, TEXT(a[0]), NOT_NEGATIVE);
        break;
    case SYS_getdents:
#endif
    case SYS_getdents64:
        journal_path(ENTRY_LISTED, (int)a[0], NOT_NEGATIVE ? "" : NULL);
        break;
    case SYS_openat:
        note_open((int)a[0], TEXT(a[1]), (int)a[2], false, NOT_NEGATIVE);
        break;
    case SYS_openat2:
        note_open((int)a[0], TEXT(a[1]), NOT_NEGATIVE ? (int)((struct open_how *)a[2])->flags : 0,
                  false, NOT_NEGATIVE);
        break;
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_faccessat:
    case SYS_faccessat2:
    case SYS_readlinkat:
        note_use(ENTRY_STATUS, (int)a[0], TEXT(a[1]), NOT_NEGATIVE);
        break;
    case SYS_renameat2:
        note_second_name((int)a[0], TEXT(a[1]), (int)a[2], TEXT(a[3]), true, ZERO);
        break;
    case SYS_chdir:
    case SYS_fchdir:
        journal_moves();
        break;
    case SYS_io_uring_setup:
        journal_text(ENTRY_UNSEEN, NOT_NEGATIVE ? "uses io_uring" : NULL, NULL);
        break;
    case SYS_chroot:
    case SYS_mount:
    case SYS_pivot_root:
        journal_text(ENTRY_UNSEEN, "changes its root or its mounts", NULL);
        break;
    default:
        break;
    }
}
