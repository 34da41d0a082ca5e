/* SPDX-License-Identifier: MIT */
/* What the headers for test frameworks share. Not for direct use.
 *
 * -include puts such a header before the first line of every file of a project. So it can include
 * neither the framework nor the C library, since the file may yet define macros that configure
 * them, and it must leave no reference to a framework that the file does not use. It waits instead:
 *
 *     in C      in macros with the names of the framework's functions, which stand for themselves
 *               until its header has declared them
 *     in C++    in function templates, which GCC instantiates at the end of the file. A class that
 *               has only been declared here is complete by then if the file uses the framework.
 *
 * Nothing here calls the C library's string functions, which a program may replace and measure. */
#ifndef BLKFLOW_HOOKS_H
#define BLKFLOW_HOOKS_H

#pragma GCC system_header

#include "blkflow.h"

/* `yes` if `test` expands to something in parentheses, else `no`. For an include guard, which is
 * defined as nothing, the test is `GUARD()`. Both choices are expanded. */
#define BLKFLOW_IF_(test, yes, no) BLKFLOW_THIRD_(BLKFLOW_SHIFT_ test, yes, no, ~)
#define BLKFLOW_SHIFT_(...) ~, ~
#define BLKFLOW_THIRD_(...) BLKFLOW_THIRD_OF_(__VA_ARGS__)
#define BLKFLOW_THIRD_OF_(first, second, third, ...) third

/* Gives the macro the meaning that it had when it was pushed, from this expansion on. */
#define BLKFLOW_POP_(name) BLKFLOW_PRAGMA_(pop_macro(name))
#define BLKFLOW_PRAGMA_(text) _Pragma(#text)

/* One for all files of an executable or library. */
#define BLKFLOW_SHARED_ __attribute__((__weak__, __visibility__("hidden")))

/* For our own declaration of a structure of the framework's. */
#define BLKFLOW_LAYOUT_ __attribute__((__may_alias__))

enum {
#ifdef __linux__
    BLKFLOW_NAME_SIZE_ = 4096,
    BLKFLOW_SEEN_SIZE_ = 1 << 15,
    BLKFLOW_MOST_PROBES_ = 1024
#else
    BLKFLOW_NAME_SIZE_ = 128,
    BLKFLOW_SEEN_SIZE_ = 64,
    BLKFLOW_MOST_PROBES_ = 64
#endif
};

struct blkflow_name_ {
    unsigned size;
    char text[BLKFLOW_NAME_SIZE_];
};

/* Hashes of the names so far, with open addressing, and one entry for each use. Zero is empty. */
struct blkflow_seen_ {
    unsigned long hashes[BLKFLOW_SEEN_SIZE_];
};

static __inline__ void blkflow_name_add_(struct blkflow_name_ *name, const char *text)
{
    while (text && *text && name->size < BLKFLOW_NAME_SIZE_ - 1)
        name->text[name->size++] = *text++;
    name->text[name->size] = '\0';
}

static __inline__ void blkflow_name_start_(struct blkflow_name_ *name, const char *text)
{
    name->size = 0;
    blkflow_name_add_(name, text);
}

/* Appends "#2" for the second use of a name, and so on. */
static __inline__ void blkflow_name_number_(struct blkflow_name_ *name, unsigned use)
{
    char digits[12], *first = digits + sizeof digits - 1;
    if (use < 2)
        return;
    for (*first = '\0'; use > 0; use /= 10)
        *--first = (char)('0' + use % 10);
    *--first = '#';
    blkflow_name_add_(name, first);
}

/* Notes a use of the name, and returns its number, from 1. */
static __inline__ unsigned blkflow_count_use_(struct blkflow_seen_ *seen, const char *text)
{
    unsigned long hash = 0x811c9dc5;
    unsigned use = 1, probe;
    while (*text)
        hash = (hash ^ (unsigned char)*text++) * 0x1000193;
    for (probe = 0; probe < BLKFLOW_MOST_PROBES_; probe++) {
        unsigned long *slot = &seen->hashes[(hash + probe) % BLKFLOW_SEEN_SIZE_];
        if (!*slot) {
            *slot = hash;
            break;
        }
        use += *slot == hash;
    }
    return use;
}

/* For a verdict that is known only outside the test, or of one that does not run. */
static __inline__ void blkflow_give_verdict_(const char *name, int verdict)
{
    blkflow_test_begin(name);
    blkflow_test_end(verdict);
}

#ifdef __cplusplus
namespace blkflow
{

/* Makes `Adapter::install()` run before main, once for all files. */
template <class Adapter> struct Installation {
    static const bool is_done;
};

template <class Adapter>
const bool Installation<Adapter>::is_done = blkflow_has_runtime_() && (Adapter::install(), true);

template <class Adapter> void install_if_used(char (*)[sizeof(typename Adapter::Needs)])
{
    (void)Installation<typename Adapter::Hooks>::is_done;
}

template <class Adapter> void install_if_used(...)
{
}

/* Installs `Adapter::Hooks` if the class `Adapter::Needs` is complete at the end of the file. It is
 * enough to mention this in an inline function, and where that class is not, no code results. */
template <class Adapter> void at_end_of_file()
{
    install_if_used<Adapter>(0);
}

/* T, but not looked into until the template that has the parameter `Later` is instantiated. */
template <class T, class Later> struct Deferred {
    typedef T Type;
};

} // namespace blkflow
#endif

#endif
