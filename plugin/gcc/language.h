/* What differs between the plugins for C (plugin/c) and C++ (plugin/cxx). Each defines these. */
#ifndef BLKFLOW_GCC_LANGUAGE_H
#define BLKFLOW_GCC_LANGUAGE_H

#include "plugin/gcc/gcc.h"

extern const char language_name[];

/* Asks GCC for the events of its front end. */
void register_language(const char *plugin_name);

/* Called once before the file is parsed, and once after all its functions are lowered. */
void start_language();
void finish_language();

/* Makes the declaration of a function fit to be called in the trees of the front end. */
void adopt_function(tree function);

/* False for a function that the compiler supplies. */
bool is_hand_written(tree function);

/* Such as "geometry::Shape::area() const". For an instance of a template, the template's. */
std::string readable_name(tree function);

/* A name for a function or variable that all of its declarations share, whatever typedefs they use.
 */
std::string linkage_name(tree declaration);

/* The whole name of a structure, union or enumeration; empty if it has none of its own. */
std::string tag_of(tree type);

/* The functions that adjust `this` on the way to a virtual one. */
std::vector<tree> thunks_of(tree function);

/* In bytes, without the virtual bases and the padding, where a derived class may have its members.
 * Not positive if it is not known. */
HOST_WIDE_INT size_as_base(tree type);

/* Whether a global gets its first value only while the program runs. */
bool is_initialized_by_code(tree variable);

/* Whether a second compilation of the unit would do no harm. Asked when the first one is over. */
bool can_compile_again();

/* plugin.cc */

/* False if GCC is making no code, and in the twin (twin.h). */
bool is_active();

/* Whether the function is written outside system headers, in a file that is to get probes. */
bool wants_function(tree function);
bool wants_location(location_t location);

#endif
