/* Reading a whole file or stream, up to the limit of its kind. doc/limits.md states the limits. */
#ifndef BLKFLOW_BASE_BOUNDED_H
#define BLKFLOW_BASE_BOUNDED_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    LIMIT_SETTINGS,
    LIMIT_YAML,
    LIMIT_CSV,
    LIMIT_LES,
    LIMIT_JSON,
    LIMIT_PATCH,
    LIMIT_SOURCE,
    LIMIT_EXPECTED,
    LIMIT_LOG,
    LIMIT_NOTES,
    LIMIT_TABLE,
} Limit;

/* Whether so many bytes are allowed. The error is G_FILE_ERROR_NOSPC, and starts with `name`. */
bool limit_allows(Limit limit, const char *name, guint64 size, GError **error);

/* The content with a zero byte after it, which the caller frees. `size` may be NULL. A regular
 * file that is too large is refused unread, and a pipe as soon as it has given too much. */
char *bounded_read(const char *path, Limit limit, gsize *size, GError **error);

/* The same for what is left of an open descriptor, which errors call `name`. */
char *bounded_read_fd(int fd, const char *name, Limit limit, gsize *size, GError **error);

#endif
