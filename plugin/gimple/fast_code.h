/* The text of one fast path: an asm statement for x86-64, whose rare part lies out of line.
 *
 *     [test] --> [work] --> done
 *        '-----> [rare] -----^
 *
 * GCC sees no branch and no call, so it keeps the program's values in any registers. */
#ifndef BLKFLOW_GIMPLE_FAST_CODE_H
#define BLKFLOW_GIMPLE_FAST_CODE_H

#include "plugin/gimple/hooks.h"

/* Whether this unit's target and options allow for them. */
bool has_fast_code();

/* The first value of the hooks' table; null for zeros. */
tree first_shared_words(tree type);

/* These two are for the end of the unit. The first defines what that value points at. */
void define_zeros();
size_t site_count();

/* The distance in the cache (SHARED_CACHE) for sites of which these numbers tell all. */
uint64_t site_offset(const std::vector<uint64_t> &meaning);

class FastCode
{
  public:
    /* %0 and so on are that many registers of its own. The statement's result may be %0. */
    explicit FastCode(unsigned registers, tree result = NULL_TREE);

    /* These give an operand's number. */
    std::string input(const char *constraint, tree value);
    /* One that `push` takes: a register, or a constant of which only the low half may matter. */
    std::string pushable(tree value);
    /* A register with SHARED_CACHE, which the whole function shares. */
    std::string cache();
    /* The byte at that distance from a pointer. */
    std::string memory(tree pointer, int64_t offset);

    /* Each `@` in the text stands for a prefix of labels, and `@done` ends the statement. Each `{}`
     * stands for the next of the words. */
    void line(const std::string &text, const std::vector<std::string> &words = {});
    /* The lines after this are the rare part, whose label is `@rare`. */
    void start_rare();
    bool is_rare() const
    {
        return has_rare;
    }
    /* To `@done` without the runtime. */
    void leave_if_off();
    /* The words are operands for `push`. It sets the flags as SHARED_DETOUR says. */
    void detour(uint64_t how, const std::string &first, const std::string &second, uint32_t id);
    void add_to(Emitter *out, bool reads_memory = false);

  private:
    std::string text;
    bool has_rare = false;
    vec<tree, va_gc> *outputs = nullptr, *inputs = nullptr;
};

/* Operands. */
std::string shared_word(SharedWord word);
std::string immediate(uint32_t value);

#endif
