#include "plugin/core/configured.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool exists(const char *start, const char *rest)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s%s", start, rest) < PATH_MAX && access(path, F_OK) == 0;
}

bool is_configured(const char *file, const char *main_source)
{
    char path[PATH_MAX], source[PATH_MAX];
    if (!realpath(file, path) || !realpath(main_source, source) || strcmp(path, source) == 0)
        return false;
    if (strcmp(strrchr(path, '/'), "/config.h") == 0 || exists(path, ".in"))
        return true;
    for (char *slash;
         (slash = strrchr(path, '/')) && strncmp(path, source, slash + 1 - path) != 0;) {
        *slash = '\0';
        if (exists(path, "/CMakeCache.txt") || exists(path, "/meson-info") ||
            exists(path, "/config.status"))
            return true;
    }
    return false;
}
