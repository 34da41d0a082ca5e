/* What the files of the plugin for C++ share. It must be the first that they include. */
#ifndef BLKFLOW_CXX_CXX_H
#define BLKFLOW_CXX_CXX_H

#define FRONT_END_HEADER "cp/cp-tree.h"
#include "plugin/gcc/language.h"
#include "plugin/source/body.h"

struct BodyToken {
    RawToken raw;
    bool opaque; /* part of a type, a template's arguments, or a function inside this one */
};

/* A function as it was written, which may be a template. */
struct Definition {
    std::string name, class_name;
    std::vector<std::string> bases;
    unsigned traits;
    Place place, end;
    std::vector<BodyToken> tokens; /* with braces around them all; none if they were not found */
    bool compiled = false;
    int rank = 0;
    bool is_own = true; /* not all from a system macro */

    /* Fills in the head of a flow, which must not outlive this. */
    void describe(Flow *flow) const;
};

/* parsing.cc */

/* Has the tokens kept, and holds options of GCC's at what the walk needs, until they are released.
 */
void watch_parser();
void release_options();

/* lexer.cc */

/* Keeps the file's tokens as they are now, unless they have been kept. False if the parser has yet
 * to start. */
bool keep_tokens();

/* The place of the parser's last token if that is a closing brace, or else GCC's current one. */
location_t last_taken_brace();

/* The tokens of the function whose last brace the parser has just taken. */
std::vector<BodyToken> take_tokens(tree function);

/* Call now and then while GCC is parsing, so that `take_expression` works after that. */
void keep_parsed_tokens();

/* Whether the token there is a `?`, `&&` or `||`. */
bool is_at_choice(location_t location);

/* The same, or a `!`. */
bool is_at_operator(location_t location);

/* The same, or whether it is the place of a cast around such an operator. */
bool holds_operator(location_t location);

/* The tokens of the argument or initializer that has this one, as a body. None if they are gone. */
std::vector<BodyToken> take_expression(location_t location);

/* Whether the file has `export module`, or declares a partition. */
bool declares_interface();

/* modules.cc */

/* Whether its body goes into a module's compiled interface, or comes from one. */
bool is_shared_by_module(tree function);

/* Adds such a function to the unit, as not measured. */
void list_shared_by_module(tree function, Definition *definition);

/* The same for all imported functions that the unit has code for. */
void list_imported();

/* definitions.cc */

/* Fills in the name and the bases of the class that it is a member of. */
void describe_class(Definition *definition, tree type);

/* Whether the function that has just been parsed is a template, or lies in one. */
bool is_pattern(tree function);

/* Null unless the user wrote it. The first call for a definition must come just as it is parsed. */
Definition *definition_of(tree function);

/* A name for an instance of a template that no other has. Call it once for each. */
std::string instance_name(tree function);

/* Adds those that were never compiled to the unit. */
void list_uncompiled();

/* constexpr.cc */

void start_constexpr();

/* Call for every function. `index` is its place in the unit, or ABSENT. */
void note_references(tree function, tree *code, int index);

/* Replaces each call of a `consteval` function by its value, which probes in its arguments would
 * spoil. */
void evaluate_immediate_calls(tree *code);

/* Says that this function of the unit runs only if `function` does. */
void note_code_of(tree function, int index);

/* Call for every function that has been parsed. */
void note_conversion(tree function);

/* Call when all are lowered. Marks those in the unit that only the compiler runs. */
void mark_compile_time_functions();

/* coroutines.cc */

/* `observer` gets the body of each coroutine before GCC cuts it up, and may replace it. */
void watch_coroutines(void (*observer)(tree function, tree *body));

/* Gives the body an array of so many states, and each of its slots that array's address. */
void keep_states_in_frame(tree function, tree *body, int count);

/* walk_calls.cc. The function that a call names, even a virtual one; null for a pointer. */
tree called_function(tree call);

/* starts.cc */

/* Call the first on a template, and the second on each instance's code. */
void disguise_starts(tree pattern);
void restore_starts(tree *code);

/* False for a constexpr function of C++11, which may hold nothing but its `return`. */
bool can_keep_starts(tree function);

/* unfolding.cc */

void start_unfolding();

/* Call when a variable has been declared. */
void keep_unfolded(tree variable);

/* Puts back the parts of the initializers in the code that had decisions. */
void unfold_decisions(tree *code);

/* What GCC folded into this part of an initializer, or else the part itself. */
tree unfolded(tree folded);

void forget_unfolded();

#endif
