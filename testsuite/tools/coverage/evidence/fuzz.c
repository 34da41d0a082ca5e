/* Gives the readers of CSV damaged files. Each must be read or refused with a message, and a file
 * of excuses that was read must read the same after all its rows have been written anew. Usage:
 * fuzz ROUNDS SEED */
#include <stdlib.h>

#include "testsuite/tools/damage.h"
#include "tools/coverage/evidence/excuse_file.h"
#include "tools/coverage/evidence/requirements_file.h"

static const char *const samples[] = {
    "Title\r\nID;Text;Test 1;Test 2\r\nR1;\"a \"\"b\"\"\r\nc\";x;y\r\n# no\r\n\"R2, "
    "R3\";\xc3\xa9;z\r\n",
    "file,function,criterion,gap,source,code,reason,by\n"
    "a.c,f,mcdc,\"condition 'a, b'\",'-1,x01,\"why, \"\"so\"\"\",me\n\n"
    "b\\c.c,g,all,the whole function,,x02,\xc3\xa9",
};

static void check_rewriting(Pool *pool, const ExcuseFile *file)
{
    EACH (FiledExcuse, excuse, file->excuses)
        excuse->is_new = true;
    g_assert_true(excuse_file_save(file, NULL));
    const ExcuseFile *again = excuse_file_read(pool, "t.csv", false, NULL);
    g_assert_nonnull(again);
    g_assert_cmpuint(again->excuses->len, ==, file->excuses->len);
    EACH (const FiledExcuse, excuse, again->excuses)
        g_assert_true(excuse->criterion ==
                      ((FiledExcuse *)file->excuses->pdata[excuse_index])->criterion);
}

static bool is_read(GBytes *bytes, bool has_excuses)
{
    g_autoptr(Pool) pool = pool_new();
    g_autoptr(GError) error = NULL;
    gsize size;
    const char *text = g_bytes_get_data(bytes, &size);
    g_assert_true(g_file_set_contents_full("t.csv", text, (gssize)size, 0, 0666, NULL));
    const ExcuseFile *file = has_excuses ? excuse_file_read(pool, "t.csv", false, &error) : NULL;
    bool is_sound = has_excuses ? file != NULL
                                : requirements_read(pool, "t.csv", pool_list(pool), &error) != NULL;
    g_assert_true(is_sound == !error);
    if (file)
        check_rewriting(pool, file);
    return is_sound;
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 3);
    g_autoptr(GRand) random = g_rand_new_with_seed(strtoul(argv[2], NULL, 10));
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autoptr(GBytes) intact = g_bytes_new_static(samples[i], strlen(samples[i]));
        g_assert_true(is_read(intact, i));
        for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
            g_autoptr(GBytes) bytes = damaged(intact, random);
            is_read(bytes, i);
        }
    }
    return 0;
}
