/* Asking a compiler about itself and its target. A `command` is its words, and ends in NULL. */
#ifndef BLKFLOW_TOOLCHAIN_COMPILER_H
#define BLKFLOW_TOOLCHAIN_COMPILER_H

#include <glib.h>
#include <stdbool.h>

/* The words of `first`, then those of `second`, for g_strfreev. */
char **words_joined(char *const *first, char *const *second);
#define WORDS(...) ((char *[]){__VA_ARGS__, NULL})

/* The words as a shell would take them, for the caller to free. */
char *words_as_script(char *const *words);

/* Runs the command with `more` arguments and no input, in the C locale. Returns its output and then
 * its messages, for the caller to free; or NULL with those in the error, if it fails. */
char *compiler_says(char *const *command, char *const *more, GError **error);

/* The command without plugins, and with those of `arguments` that choose its processor and C
 * library. */
char **compiler_for_target(char *const *command, char *const *arguments);

typedef enum {
    TARGET_NATIVE, /* its programs load the runtime that this program would */
    TARGET_LINUX,  /* another processor, word size or C library */
    TARGET_BARE,
} TargetKind;

typedef struct {
    TargetKind kind;
    bool is_narrow, is_musl;
    char *macros; /* all that the compiler and the C library predefine */
} Target;

bool compiler_target(char *const *command, Target *target, GError **error);
void target_clear(Target *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)

/* Whether the command with these arguments would call the linker. */
bool compiler_links(char *const *command, char *const *arguments);

/* If so, its options as GCC has understood them, for g_strfreev; or else NULL. */
char **compiler_link_options(char *const *command, char *const *arguments);

#endif
