#include "tools/solver/z3.h"

#include <dlfcn.h>
#include <malloc.h>

Z3Library z3;

static bool find_functions(void *library)
{
    static const struct {
        const char *name;
        void *pointer;
    } functions[] = {
#define Z3_ROW(name) {"Z3_" #name, &z3.name},
        Z3_FUNCTIONS(Z3_ROW)};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (!(*(void **)functions[i].pointer = dlsym(library, functions[i].name)))
            return false;
    return true;
}

bool z3_load(GError **error)
{
    /* Each question makes and frees large tables, which would otherwise be mapped anew each time.
     */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    void *library = dlopen(Z3_SONAME, RTLD_NOW);
    if (library && find_functions(library))
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "the solver Z3 cannot be loaded: %s",
                dlerror());
    return false;
}
