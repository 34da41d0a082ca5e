/* Usage: fuzz_cache OBJECT ROUNDS SEED, with an empty XDG_CACHE_HOME
 *
 * The object has two functions, each with an outcome that is infeasible. This cuts and damages the
 * cache's file for one, and puts the other's in its place. The answers must be those that the
 * solver gives with no cache, and the file must be mended.
 */
#include <glib/gstdio.h>
#include <stdlib.h>

#include "testsuite/tools/damage.h"
#include "testsuite/tools/solver/records.h"
#include "tools/solver/subject.h"

enum {
    DIGEST_SIZE = 64
};

static const Effort effort = {200000, AIM_PROOF};

/* A function, with a cell that has a script and one that has grounds. */
typedef struct {
    const Piece *piece;
    Cell cells[2];
    Answer *answers[2];
} Case;

static void assert_same_arrays(GArray *a, GArray *b)
{
    guint size = g_array_get_element_size(a);
    g_assert_cmpmem(a->data, (gsize)a->len * size, b->data, (gsize)b->len * size);
}

static void assert_same_answers(const Answer *a, const Answer *b)
{
    g_assert_cmpint(a->kind, ==, b->kind);
    g_assert_cmpuint(a->steps, ==, b->steps);
    g_assert_cmpuint(a->script->seed, ==, b->script->seed);
    assert_same_arrays(a->grounds, b->grounds);
    assert_same_arrays(a->script->settings, b->script->settings);
    assert_same_arrays(a->script->guide, b->script->guide);
}

static Case solve_without_cache(const Piece *piece)
{
    Case made = {.piece = piece};
    g_autoptr(Body) body = body_read(bytes_view(piece->code), bytes_view(piece->names));
    States *states = states_new(body);
    for (Cell cell = 0; !made.answers[0] || !made.answers[1]; cell += 2) {
        g_assert_cmpuint(cell, <, 100);
        Answer *answer = solve(body, states, cell, effort);
        guint slot = answer->grounds->len > 0;
        if (made.answers[slot] || (!slot && answer->script->guide->len == 0)) {
            answer_free(answer);
            continue;
        }
        made.cells[slot] = cell;
        made.answers[slot] = answer;
    }
    states_free(states);
    return made;
}

static void ask(const Case *asked)
{
    Subject *subject = subject_new(bytes_view(asked->piece->code), bytes_view(asked->piece->names));
    for (size_t i = 0; i < G_N_ELEMENTS(asked->cells); i++)
        assert_same_answers(asked->answers[i], subject_solve(subject, asked->cells[i], effort));
    subject_free(subject);
}

/* The path of the cache's only file of answers. */
static char *find_file(void)
{
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "blkflow", "solver", NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    char *found = NULL;
    for (const char *name; (name = g_dir_read_name(folder));)
        if (!g_str_equal(name, "swept")) {
            g_assert_null(found);
            found = g_build_filename(path, name, NULL);
        }
    g_assert_nonnull(found);
    return found;
}

static GBytes *content_of(const char *path)
{
    char *bytes;
    gsize size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

static GBytes *file_of_another(const Piece *piece, const Case *asked)
{
    Subject *subject = subject_new(bytes_view(piece->code), bytes_view(piece->names));
    for (size_t i = 0; i < G_N_ELEMENTS(asked->cells); i++)
        subject_solve(subject, asked->cells[i], effort);
    subject_free(subject);
    g_autofree char *path = find_file();
    GBytes *content = content_of(path);
    g_assert_cmpint(g_unlink(path), ==, 0);
    return content;
}

/* A file is replaced when anything was solved, so one that stays has given all the answers. */
static bool is_served_from(const char *path, const Case *asked)
{
    GStatBuf before, after;
    g_assert_cmpint(g_stat(path, &before), ==, 0);
    ask(asked);
    g_assert_cmpint(g_stat(path, &after), ==, 0);
    return before.st_ino == after.st_ino;
}

static void try_content(const char *path, ByteView content, const Case *asked)
{
    g_assert_true(g_file_set_contents_full(path, (const char *)content.bytes, (gssize)content.size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    ask(asked);
    g_assert_true(is_served_from(path, asked));
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 4);
    g_assert_true(solver_start(NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(strtoul(argv[3], NULL, 10));
    g_autoptr(GBytes) table = table_in_object(argv[1]);
    g_autoptr(GArray) pieces = pieces_of(table);
    Case asked = solve_without_cache(&g_array_index(pieces, Piece, 1));
    g_autoptr(GBytes) foreign = file_of_another(&g_array_index(pieces, Piece, 0), &asked);
    ask(&asked);
    g_autofree char *path = find_file();
    g_assert_true(is_served_from(path, &asked));
    g_autoptr(GBytes) intact = content_of(path);

    try_content(path, bytes_view(foreign), &asked);
    const size_t cuts[] = {0, DIGEST_SIZE - 1, DIGEST_SIZE, g_bytes_get_size(intact) - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++)
        try_content(path, (ByteView){bytes_view(intact).bytes, cuts[i]}, &asked);
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        g_autoptr(GBytes) bytes = damaged(intact, random);
        try_content(path, bytes_view(bytes), &asked);
    }
    g_assert_true(g_unlink(path) == 0 && g_mkdir(path, 0700) == 0);
    ask(&asked);
    for (size_t i = 0; i < G_N_ELEMENTS(asked.answers); i++)
        answer_free(asked.answers[i]);
    return 0;
}
