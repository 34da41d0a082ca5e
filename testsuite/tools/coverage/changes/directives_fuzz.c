/* Gives the plugin's lexer random texts, each in memory of its exact size.
 * Usage: directives_fuzz ROUNDS */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/core/skipped.h"

static const char *const fragments[] = {
    "\n",
    "\n",
    "\r",
    "\r\n",
    " ",
    "\\",
    "\\\n",
    "/*",
    "*/",
    "//",
    "\"",
    "'",
    "R\"x(",
    ")x\"",
    "(",
    ")",
    "0",
    "1",
    "a",
    "%:",
    "#",
    "extern",
    "\xef\xbb\xbf",
    "\n#if ",
    "\n#elif ",
    "\n#else",
    "\n#endif",
    "\n#define ",
    "\n#line ",
};

static void write_text(const char *path)
{
    FILE *file = fopen(path, "wb");
    assert(file);
    for (long left = random() % 40; left > 0; left--)
        fputs(fragments[random() % (long)(sizeof fragments / sizeof *fragments)], file);
    fclose(file);
}

static void check_outline(const Outline *outline)
{
    int previous = 0;
    EACH (directive, outline->directives) {
        assert(previous < directive->first && directive->first <= directive->last);
        assert(directive->last <= outline->line_count && directive->depth >= 0);
        assert(directive_at(outline, directive->last) == directive);
        assert(conditional_end(outline, directive) >= directive->last);
        previous = directive->last;
    }
}

int main(int argc, char **argv)
{
    assert(argc == 2);
    srandom(1);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        Sources sources = {0};
        write_text("text");
        int file = sources_add(&sources, "text", "text");
        Source *source = &sources.files.at[file];
        char *text = strdup(source->text);
        source->text = text;
        Outline outline = outline_source(&sources.arena, source);
        check_outline(&outline);
        int count = outline.line_count;
        for (int line = 1; line <= count; line++) {
            int end = invocation_end(&sources, (Place){file, line, 1, 0}, count);
            assert(line <= end && end <= count);
        }
        int line_read = (int)(random() % 20);
        put_skipped(&(Bytes){.arena = &sources.arena}, &outline, &line_read, 1);
        free(text);
        arena_free(&sources.arena);
    }
    return 0;
}
