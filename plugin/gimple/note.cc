/* Everything is a real variable, not text for the assembler, so that it survives -flto. */
#include "plugin/gimple/note.h"

#include <cgraph.h>
#include <output.h>
#include <stor-layout.h>
#include <toplev.h>
#include <varasm.h>
#include <version.h>

#include "plugin/core/target.h"
#include "plugin/gcc/globals.h"
#include "plugin/gimple/bare.h"
#include "plugin/gimple/bare_hooks.h"
#include "plugin/gimple/bases.h"
#include "plugin/gimple/emitter.h"
#include "plugin/gimple/fast_code.h"
#include "plugin/gimple/hooks.h"
#include "plugin/gimple/trace.h"
#include "plugin/source/places.h"
#include "plugin/source/preprocessor.h"
#include "plugin/source/stamps.h"
#include "rt/format/bare.h"

extern "C" {
#include "plugin/core/packing.h"
}

namespace
{

/* The largest page size of the target's kernels. */
#if defined TARGET_X32 || defined GCC_ARM_H
const unsigned page_size = 4096;
#else
const unsigned page_size = 65536;
#endif

const unsigned note_alignment = 4;

/* Any start-up code clears `.bss`. GCC would allocate the note, so its own flags become a comment.
 */
const char *const array_section = is_bare_metal ? ".bss" : COUNTER_SECTION;
#ifdef BLKFLOW_BARE
const char note_section[] = BARE_NOTE_SECTION ",\"\",%note " ASM_COMMENT_START;
#else
const char note_section[] = NOTE_SECTION;
#endif

/* Before any constructor that a program can ask for. */
const int announce_priority = 1;

tree counters;
tree flags;
tree locator;
tree trace_link;
tree early_steps;
bool is_started;

/* Its length is known only when all code is final. Until then it passes for another unit's. */
tree open_array(tree *array, const char *name, tree element)
{
    if (!*array) {
        *array = make_variable(name, build_array_type(element, NULL_TREE), array_section,
                               is_bare_metal ? std::max(TYPE_ALIGN_UNIT(element), 4U)
                                             : sizeof(uint64_t));
        TREE_STATIC(*array) = 0;
        DECL_EXTERNAL(*array) = TREE_PUBLIC(*array) = DECL_VISIBILITY_SPECIFIED(*array) = 1;
        DECL_VISIBILITY(*array) = VISIBILITY_HIDDEN;
        keep_tree(array);
    }
    /* GCC has made it a constant, or dropped its node, if it saw no code refer to it. */
    TREE_READONLY(*array) = 0;
    TREE_ADDRESSABLE(*array) = 1;
    if (!DECL_SECTION_NAME(*array))
        set_decl_section_name(*array, array_section);
    return *array;
}

void close_array(tree array, int length)
{
    TREE_TYPE(array) = build_array_type_nelts(TREE_TYPE(TREE_TYPE(array)), std::max(length, 1));
    TREE_STATIC(array) = 1;
    DECL_EXTERNAL(array) = TREE_PUBLIC(array) = DECL_VISIBILITY_SPECIFIED(array) = 0;
    DECL_VISIBILITY(array) = VISIBILITY_DEFAULT;
    relayout_decl(array);
    /* So it is marked if code has referred to it while it was another unit's. */
    varpool_node::get_create(array)->body_removed = false;
    define_variable(array);
}

tree define_shared(const char *name, const char *section, unsigned alignment,
                   tree type = unsigned_char_type_node)
{
    tree variable = make_variable(name, type, section, alignment);
    share_in_module(variable);
    define_variable(variable);
    return variable;
}

/* if (!announced) { announced = 1; beacon(); blkflow_announce(); } */
void define_constructor()
{
    input_location = BUILTINS_LOCATION;
    tree call = build2(COMPOUND_EXPR, void_type_node, call_if_present(BEACON_SYMBOL),
                       call_if_present(ANNOUNCE_SYMBOL));
    tree announced = define_shared("__blkflow_announced", nullptr, 1);
    tree type = TREE_TYPE(announced);
    tree first = build2(EQ_EXPR, boolean_type_node, announced, build_zero_cst(type));
    tree remember = build2(MODIFY_EXPR, type, announced, build_one_cst(type));
    tree once = build2(COMPOUND_EXPR, void_type_node, remember, call);
    cgraph_build_static_cdtor('I', build3(COND_EXPR, void_type_node, first, once, NULL_TREE),
                              announce_priority);
    symtab->process_new_functions();
}

/* The fields of the note: bytes, or a distance that the linker fills in. */
class NoteBuilder
{
  public:
    NoteBuilder(const char *name, unsigned type, size_t descriptor_size)
        : note(make_variable(name, char_type_node, note_section, note_alignment))
    {
        TREE_READONLY(note) = 1;
        if (SUPPORTS_SHF_GNU_RETAIN && !is_bare_metal)
            DECL_ATTRIBUTES(note) =
                tree_cons(get_identifier("retain"), NULL_TREE, DECL_ATTRIBUTES(note));
        add_word(sizeof NOTE_OWNER);
        add_word(descriptor_size);
        add_word(type);
        add_bytes(NOTE_OWNER, sizeof NOTE_OWNER);
    }

    void add_bytes(const void *data, size_t size)
    {
        tree text = build_string(unsigned(size), static_cast<const char *>(data));
        TREE_TYPE(text) = build_array_type_nelts(unsigned_char_type_node, size);
        add(text);
    }

    void add_word(size_t word)
    {
        add(build_int_cstu(uint32_type_node, word));
    }

    void add_distance(tree variable)
    {
        add(build2(MINUS_EXPR, ptrdiff_type_node, address(variable), address(note)));
        if (TYPE_PRECISION(ptrdiff_type_node) == 32)
            add_word(0);
    }

    void add_address(tree variable)
    {
        add(build1(ADDR_EXPR, ptr_type_node, variable));
    }

    void finish()
    {
        tree type = make_node(RECORD_TYPE);
        TYPE_PACKED(type) = 1;
        finish_builtin_struct(type, "__blkflow_note", fields, NULL_TREE);
        TREE_TYPE(note) = type;
        relayout_decl(note);
        DECL_INITIAL(note) = build_constructor(type, values);
        TREE_CONSTANT(DECL_INITIAL(note)) = TREE_STATIC(DECL_INITIAL(note)) = 1;
        define_variable(note);
    }

  private:
    tree note;
    tree fields = NULL_TREE;
    vec<constructor_elt, va_gc> *values = nullptr;

    static tree address(tree variable)
    {
        return build1(NOP_EXPR, ptrdiff_type_node, build1(ADDR_EXPR, ptr_type_node, variable));
    }

    void add(tree value)
    {
        tree field = build_decl(BUILTINS_LOCATION, FIELD_DECL, NULL_TREE, TREE_TYPE(value));
        DECL_PACKED(field) = 1;
        DECL_CHAIN(field) = fields;
        fields = field;
        CONSTRUCTOR_APPEND_ELT(values, field, value);
    }
};

tree words_type(size_t size)
{
    return build_array_type_nelts(uint64_type_node, size / sizeof(uint64_t));
}

void start_trace()
{
    const unsigned alignment = sizeof(uint64_t);
    trace_link = make_variable("__blkflow_link", words_type(sizeof(TraceLink)), nullptr, alignment);
    define_variable(trace_link);
    early_steps =
        define_shared("__blkflow_early", nullptr, alignment, words_type(sizeof(EarlySteps)));
    keep_tree(&trace_link);
    keep_tree(&early_steps);
    define_step_function(trace_link, early_steps);
}

void add_coupling_note()
{
    std::set<uint32_t> stores;
    EACH (tap, unit.taps)
        if (tap->kind == END_STORE && tap->id)
            stores.insert(tap->id);
    std::vector<uint32_t> ids(stores.begin(), stores.end());
    size_t global_count, size = ids.size() * sizeof(uint32_t);
    NoteBuilder builder("__blkflow_coupling", COUPLING_NOTE_TYPE, sizeof(NoteCoupling) + size);
    builder.add_distance(hook_table());
    builder.add_distance(known_globals(&global_count));
    builder.add_word(global_count);
    builder.add_word(ids.size());
    builder.add_word(site_count());
    if (size > 0)
        builder.add_bytes(ids.data(), size);
    builder.finish();
}

/* A BareUnit. */
tree define_bare_unit()
{
    size_t counter_size = size_t(int_size_in_bytes(TREE_TYPE(TREE_TYPE(counters))));
    size_t counts = counter_size == 1 ? 0 : size_t(unit.counter_count);
    size_t global_count;
    tree globals = known_globals(&global_count);
    vec<constructor_elt, va_gc> *words = nullptr;
    for (tree word :
         {null_pointer_node, build1(ADDR_EXPR, ptr_type_node, counters),
          build1(ADDR_EXPR, ptr_type_node, flags), build_int_cstu(ptr_type_node, counts),
          build_int_cstu(ptr_type_node, size_t(unit.counter_count) - counts),
          build_int_cstu(ptr_type_node, size_t(unit.flag_count)),
          globals ? build1(ADDR_EXPR, ptr_type_node, globals) : null_pointer_node,
          build_int_cstu(ptr_type_node, global_count)})
        CONSTRUCTOR_APPEND_ELT(words, size_int(vec_safe_length(words)), word);
    return define_bare_list("__blkflow_unit", words);
}

void add_bare_note(const NoteHeader &header, const Bytes &table)
{
    tree place = define_bare_unit();
    size_t size = size_t(table.data.count);
    NoteBuilder builder("__blkflow_note", NOTE_TYPE,
                        sizeof header + size + size_t(int_size_in_bytes(ptr_type_node)));
    builder.add_bytes(&header, sizeof header);
    builder.add_bytes(table.data.at, size);
    builder.add_address(place);
    builder.finish();
}

} // namespace

tree counter_array()
{
    bool is_byte = is_bare_metal && unit.counter_mode == COUNTERS_HIT;
    return open_array(&counters, "__blkflow_counters",
                      is_byte ? unsigned_char_type_node : uint64_type_node);
}

tree flag_array()
{
    return open_array(&flags, "__blkflow_flags", unsigned_char_type_node);
}

tree base_locator()
{
    return locator;
}

tree define_lookups(const IntList &numbers)
{
    static int count;
    std::vector<uint16_t> entries(numbers.at, numbers.at + numbers.count);
    if (BYTES_BIG_ENDIAN)
        std::transform(entries.begin(), entries.end(), entries.begin(),
                       [](uint16_t entry) { return __builtin_bswap16(entry); });
    std::string name = "__blkflow_lookups." + std::to_string(count++);
    tree type = build_array_type_nelts(uint16_type_node, entries.size());
    tree array = make_variable(name.c_str(), type, nullptr, sizeof(uint16_t));
    TREE_READONLY(array) = 1;
    DECL_INITIAL(array) = build_string(unsigned(entries.size() * sizeof(uint16_t)),
                                       reinterpret_cast<const char *>(entries.data()));
    TREE_TYPE(DECL_INITIAL(array)) = type;
    varpool_node::finalize_decl(array);
    return array;
}

void start_note()
{
    is_started = true;
    if (is_bare_metal) {
        define_flag_setter();
        return;
    }
    /* -flto may put the tail into an earlier object file than any counter, but puts this first. */
    static const char opener[] = ".pushsection " COUNTER_SECTION ",\"aw\"\n\t.popsection";
    if (flag_generate_lto)
        symtab->finalize_toplevel_asm(build_string(sizeof opener, opener));
    if (unit.traces)
        start_trace();
    if (unit.is_per_thread && !uses_asm()) {
        locator = define_shared("__blkflow_locator", nullptr, sizeof(uint64_t), sizetype);
        keep_tree(&locator);
    }
    define_constructor();
}

void finish_note()
{
    if (!is_started || seen_error())
        return;
    is_started = false;
    /* GCC has written the variables that it groups by then. */
    if (symtab->state == FINISHED)
        flag_section_anchors = 0;
    NoteHeader header;
    std::string compiler = std::string("GCC ") + version_string;
    list_dependencies();
    describe_preprocessing();
    apply_stamps();
    Bytes table =
        unit_pack(&unit, file_identity(main_input_filename).c_str(), compiler.c_str(), &header);
    if (unit.traces)
        header.header_size += sizeof(NoteTrace);
    if (locator)
        header.header_size += sizeof(NoteThreads);
    size_t descriptor_size = header.header_size + header.packed_size;
    while (table.data.count % note_alignment != 0)
        put_number(&table, 0);

    close_array(counter_array(), unit.counter_count);
    close_array(flag_array(), is_bare_metal ? (unit.flag_count + 31) / 32 * 4 : unit.flag_count);
    if (is_bare_metal) {
        add_bare_note(header, table);
        return;
    }
    /* GCC refuses one section name with and without a group; the assembler drops the quotes. */
    tree head = define_shared("__blkflow_head", "\"" COUNTER_SECTION "\"", page_size);
    tree tail = define_shared("__blkflow_tail", COUNTER_END_SECTION, page_size);

    NoteBuilder builder("__blkflow_note", NOTE_TYPE, descriptor_size);
    builder.add_bytes(&header, offsetof(NoteHeader, counters));
    for (tree variable : {counters, flags, head, tail})
        builder.add_distance(variable);
    if (unit.traces) {
        builder.add_word(size_t(unit.stop_count));
        builder.add_distance(trace_link);
        builder.add_distance(early_steps);
    }
    if (locator)
        builder.add_distance(locator);
    builder.add_bytes(table.data.at, size_t(table.data.count));
    builder.finish();
    if (unit.is_coupled)
        add_coupling_note();
}
