/* A front end for Duktape: runs each argument as a script, in which print() writes a line. */
#include "duktape.h"

#include <stdio.h>

static duk_ret_t print(duk_context *context)
{
    puts(duk_safe_to_string(context, 0));
    return 0;
}

int main(int argc, char **argv)
{
    duk_context *context = duk_create_heap_default();
    if (!context)
        return 2;
    duk_push_c_function(context, print, 1);
    duk_put_global_string(context, "print");
    int status = 0;
    for (int i = 1; i < argc && !status; i++) {
        status = duk_peval_string(context, argv[i]) != 0;
        if (status)
            fprintf(stderr, "%s\n", duk_safe_to_stacktrace(context, -1));
        duk_pop(context);
    }
    duk_destroy_heap(context);
    return status;
}
