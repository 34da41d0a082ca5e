/* SPDX-License-Identifier: MIT */
/* The environment variables that the runtime goes by, as they were when the process started.
 *
 * A parent may have injected some of them into an environment that lacked them (preload_launch.h).
 * They are taken out again here, so the program finds the environment that it was given.
 */
#ifndef BLKFLOW_COMMON_SETTINGS_H
#define BLKFLOW_COMMON_SETTINGS_H

#include "rt/common/system.h"
#include "rt/format/format.h"

typedef enum {
    /* Lists with colons, which hold what the loader and AddressSanitizer must know. */
    SETTING_PRELOAD,
    SETTING_LIBRARY_PATH,
    SETTING_SANITIZER,
    /* Ours. */
    SETTING_DATABASE,
    SETTING_COMMAND,
    SETTING_TEST,
    SETTING_NAME_TESTS,
    SETTING_INNER,
    SETTING_TRACE_STEPS,
    SETTING_DESCRIPTOR, /* a key: the number of a descriptor of the database, and its inode */
    SETTING_FILTERS,    /* see seccomp.h */
    SETTING_JOURNAL,
    SETTING_COUNT
} Setting;

/* Has a character for each Setting, which says how to undo the injection. */
#define INJECTED_VARIABLE "BLKFLOW_INJECTED"
enum {
    INJECTED_NOT = '-',
    INJECTED_WHOLE = 'w',
    INJECTED_ITEM = 'i' /* the last one of the list */
};

#define RUNTIME_NAME "librtblk.so"

/* Without this, AddressSanitizer refuses to start after another library. */
#define SANITIZER_OPTION "verify_asan_link_order=0"

/* Has qemu-user keep a variable from its guest. */
#define EMULATOR_VARIABLE "QEMU_UNSET_ENV"

/* Only the first call does anything. It makes no system call but for memory. */
void settings_capture(void);

/* Undoes the injection. */
void settings_hide(void);

const char *setting_name(Setting which);

/* The value, and NAME=VALUE; NULL if it is unset or empty. */
const char *setting(Setting which);
const char *setting_entry(Setting which);

/* `entry` is NAME=VALUE, and must last. */
void setting_replace(Setting which, const char *entry);

/* The last place in an environment that sets the variable, as the loader takes it; NULL if none. */
char **setting_place(char *const *environment, Setting which);

/* The number of its entries; 0 for NULL. */
size_t environment_size(char *const *environment);

/* Moves the later entries up. */
void environment_remove(char **place);

/* Reads a setting that starts with a key in hexadecimal, and returns what follows that. If there is
 * none, the key is zero and the result NULL. */
const char *key_setting(Setting which, Key *key);

/* Writes NAME=, the key in hexadecimal and a NUL, and returns the place of the NUL. */
char *write_key_entry(char *entry, Setting which, Key key);

/* Writes two digits for each byte, and returns their end. */
char *write_hex(char *text, const void *bytes, size_t size);
bool read_hex(const char *text, void *bytes, size_t size);

/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);

/* What follows the last slash. */
const char *text_last_name(const char *path);

/* Copies `text` and its NUL, and returns the place of that. */
char *text_copy(char *to, const char *text);

#endif
