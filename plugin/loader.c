/* blkflow.so: what GCC loads. A plugin only works in the GCC that it was built for, and in another
 * one dlopen fails before the plugin can say why. So this file uses nothing of GCC's but the first
 * fields of its version and its language, and hands over to blkflow-VERSION.so, or
 * blkflow++-VERSION.so for C++, in the same folder. One installation can hold such a file for each
 * of several compilers. */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct {
    const char *version;
} GccVersion;

typedef int PluginInit(void *arguments, GccVersion *gcc);

EXPORT int plugin_is_GPL_compatible;
EXPORT PluginInit plugin_init;

static void explain_missing(const char *stem, const char *version)
{
    char pattern[PATH_MAX + sizeof "*.so"];
    snprintf(pattern, sizeof pattern, "%s*.so", stem);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    fprintf(stderr, "blkflow: this compiler is GCC %s, but the plugin was built for %s", version,
            found.gl_pathc ? "GCC" : "no GCC");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *built = found.gl_pathv[i] + strlen(stem);
        fprintf(stderr, "%s %.*s", i ? "," : "", (int)(strlen(built) - strlen(".so")), built);
    }
    fprintf(stderr, "; build blkflow with `make CC=` this compiler to get %s%s.so\n", stem,
            version);
    globfree(&found);
}

/* The path of this file, up to where the version goes. */
static int find_stem(char stem[PATH_MAX])
{
    Dl_info self;
    char folder[PATH_MAX];
    if (!dladdr((void *)find_stem, &self) || !realpath(self.dli_fname, folder))
        return -1;
    *strrchr(folder, '/') = '\0';
    bool is_cxx = dlsym(RTLD_DEFAULT, "cp_global_trees");
    return snprintf(stem, PATH_MAX, "%s/blkflow%s-", folder, is_cxx ? "++" : "") < PATH_MAX ? 0
                                                                                            : -1;
}

/* The same flags reach the link-time optimizer and the compilers of other languages. What is said
 * to those is no diagnostic of GCC's, so -Werror does not fail on it. */
static bool is_c_or_cxx(void)
{
    const char *const *hooks = dlsym(RTLD_DEFAULT, "lang_hooks");
    const char *name = hooks ? hooks[0] : "this language";
    name += strncmp(name, "GNU ", strlen("GNU ")) == 0 ? strlen("GNU ") : 0;
    if (dlsym(RTLD_DEFAULT, "parse_in") && !strstr(name, "Objective"))
        return true;
    if (strcmp(name, "GIMPLE") != 0)
        fprintf(stderr, "blkflow: warning: %s is not measured; only C and C++ are\n", name);
    return false;
}

int plugin_init(void *arguments, GccVersion *gcc)
{
    if (!is_c_or_cxx())
        return 0;

    char stem[PATH_MAX];
    if (find_stem(stem) != 0) {
        perror("blkflow: cannot find the plugin's own folder");
        return 1;
    }
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s.so", stem, gcc->version);
    char *present = realpath(path, NULL);
    if (!present) {
        explain_missing(stem, gcc->version);
        return 1;
    }
    free(present);
    void *plugin = dlopen(path, RTLD_NOW);
    PluginInit *init = plugin ? (PluginInit *)dlsym(plugin, "blkflow_plugin_init") : NULL;
    if (!init) {
        fprintf(stderr, "blkflow: the plugin does not fit this build of GCC %s: %s\n", gcc->version,
                dlerror());
        return 1;
    }
    return init(arguments, gcc);
}
