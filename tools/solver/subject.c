/* A file of the cache is a digest of its name and the rest, then a GVariant with the answers. */
#include "tools/solver/subject.h"

#include <glib/gstdio.h>
#include <string.h>
#include <utime.h>

#include "tools/base/bounded.h"

#define ANSWERS_TYPE "a(uutyta(uuu)a(uut)au)"

enum {
    STEPS_PER_SECOND = 10000000,
    DIGEST_SIZE = 64, /* in hexadecimal digits */
    DAY = 24 * 60 * 60,
    DAYS_KEPT = 30
};

typedef struct {
    Cell cell;
    guint32 aim;
    guint64 steps;
} Question;

struct Subject {
    Body *body;
    char *path; /* in the cache */
    GMutex lock;
    GHashTable *answers; /* from Question to Answer; NULL until the cache has been read */
    bool has_news, has_states;
    States *states;
};

static char *cache_folder;

/* A digest of this program and Z3's version, since another of either may answer otherwise. */
static char *solver_identity;

guint64 steps_in(double seconds)
{
    return (guint64)(seconds * STEPS_PER_SECOND) + 1;
}

static bool is_older(const char *path, int days)
{
    GStatBuf status;
    return g_stat(path, &status) != 0 ||
           status.st_mtime < g_get_real_time() / G_USEC_PER_SEC - (gint64)days * DAY;
}

static void sweep_cache(void)
{
    g_autofree char *stamp = g_build_filename(cache_folder, "swept", NULL);
    if (g_mkdir_with_parents(cache_folder, 0700) != 0 || !is_older(stamp, 1) ||
        !g_file_set_contents(stamp, "", 0, NULL))
        return;
    g_autoptr(GDir) folder = g_dir_open(cache_folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(cache_folder, name, NULL);
        if (is_older(path, DAYS_KEPT))
            g_unlink(path);
    }
}

bool solver_start(GError **error)
{
    if (solver_identity)
        return true;
    g_autoptr(GMappedFile) program =
        z3_load(error) ? g_mapped_file_new("/proc/self/exe", false, error) : NULL;
    if (!program)
        return false;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(program);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    solver_identity = g_strconcat(digest, z3.get_full_version(), NULL);
    cache_folder = g_build_filename(g_get_user_cache_dir(), "blkflow", "solver", NULL);
    sweep_cache();
    return true;
}

static char *keyed_digest(const char *key, const void *bytes, gsize size)
{
    return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), bytes,
                                   size);
}

Subject *subject_new(ByteView code, ByteView names)
{
    Body *body = body_read(code, names);
    if (!body)
        return NULL;
    g_autofree char *name = keyed_digest(solver_identity, code.bytes, code.size);
    Subject *subject = g_new0(Subject, 1);
    subject->body = body;
    subject->path = g_build_filename(cache_folder, name, NULL);
    g_mutex_init(&subject->lock);
    return subject;
}

static guint hash_question(const void *question)
{
    return ((const Question *)question)->cell;
}

static gboolean equal_questions(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Question)) == 0;
}

/* Takes the variant. */
static void unpack_array(GVariant *variant, GArray *array)
{
    gsize count;
    const void *elements =
        g_variant_get_fixed_array(variant, &count, g_array_get_element_size(array));
    g_array_append_vals(array, elements, (guint)count);
    g_variant_unref(variant);
}

static GVariant *packed_array(const char *type, GArray *array)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE(type), array->data, array->len,
                                     g_array_get_element_size(array));
}

static const char *file_name(const Subject *subject)
{
    return strrchr(subject->path, '/');
}

static void read_cache(Subject *subject)
{
    subject->answers =
        g_hash_table_new_full(hash_question, equal_questions, g_free, (GDestroyNotify)answer_free);
    gsize size = 0;
    g_autofree char *bytes = bounded_read(subject->path, LIMIT_TABLE, &size, NULL);
    g_autofree char *digest =
        bytes && size >= DIGEST_SIZE
            ? keyed_digest(file_name(subject), bytes + DIGEST_SIZE, size - DIGEST_SIZE)
            : NULL;
    if (!digest || memcmp(digest, bytes, DIGEST_SIZE) != 0)
        return;
    g_autoptr(GVariant) all = g_variant_ref_sink(g_variant_new_from_data(
        G_VARIANT_TYPE(ANSWERS_TYPE), bytes + DIGEST_SIZE, size - DIGEST_SIZE, false, NULL, NULL));
    for (gsize i = 0; i < g_variant_n_children(all); i++) {
        Question *question = g_new(Question, 1);
        Answer *answer = answer_new(ANSWER_UNKNOWN);
        GVariant *grounds, *settings, *guide;
        guchar kind;
        g_variant_get_child(all, i, "(uutyt@a(uuu)@a(uut)@au)", &question->cell, &question->aim,
                            &question->steps, &kind, &answer->steps, &grounds, &settings, &guide);
        answer->kind = kind;
        unpack_array(grounds, answer->grounds);
        unpack_array(settings, answer->script->settings);
        unpack_array(guide, answer->script->guide);
        g_hash_table_insert(subject->answers, question, answer);
    }
    g_utime(subject->path, NULL);
}

static void write_cache(const Subject *subject)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, G_VARIANT_TYPE(ANSWERS_TYPE));
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, subject->answers);
    const Question *question;
    const Answer *answer;
    while (g_hash_table_iter_next(&walk, (void **)&question, (void **)&answer))
        g_variant_builder_add(&builder, "(uutyt@a(uuu)@a(uut)@au)", question->cell, question->aim,
                              question->steps, answer->kind, answer->steps,
                              packed_array("(uuu)", answer->grounds),
                              packed_array("(uut)", answer->script->settings),
                              packed_array("u", answer->script->guide));
    g_autoptr(GVariant) all = g_variant_ref_sink(g_variant_builder_end(&builder));
    g_autofree char *digest =
        keyed_digest(file_name(subject), g_variant_get_data(all), g_variant_get_size(all));
    g_autoptr(GString) file = g_string_new(digest);
    g_string_append_len(file, g_variant_get_data(all), (gssize)g_variant_get_size(all));
    g_file_set_contents_full(subject->path, file->str, (gssize)file->len,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, NULL);
}

void subject_free(Subject *subject)
{
    if (subject->has_news)
        write_cache(subject);
    g_clear_pointer(&subject->answers, g_hash_table_unref);
    g_clear_pointer(&subject->states, states_free);
    body_free(subject->body);
    g_mutex_clear(&subject->lock);
    g_free(subject->path);
    g_free(subject);
}

const Body *subject_body(const Subject *subject)
{
    return subject->body;
}

const States *subject_states(Subject *subject)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&subject->lock);
    if (!subject->has_states)
        subject->states = states_new(subject->body);
    subject->has_states = true;
    return subject->states;
}

/* Takes `made`, which may be NULL. Gives the answer that is known by now, or NULL. */
static const Answer *look_up(Subject *subject, const Question *question, Answer *made)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&subject->lock);
    if (!subject->answers)
        read_cache(subject);
    const Answer *known = g_hash_table_lookup(subject->answers, question);
    if (known || !made) {
        g_clear_pointer(&made, answer_free);
        return known;
    }
    g_hash_table_insert(subject->answers, g_memdup2(question, sizeof *question), made);
    subject->has_news = true;
    return made;
}

const Answer *subject_solve(Subject *subject, Cell cell, Effort effort)
{
    Question question = {cell, effort.aim, effort.steps};
    const Answer *known = look_up(subject, &question, NULL);
    if (known)
        return known;
    const States *states = subject_states(subject);
    return look_up(subject, &question,
                   states ? solve(subject->body, states, cell, effort)
                          : answer_new(ANSWER_UNKNOWN));
}
