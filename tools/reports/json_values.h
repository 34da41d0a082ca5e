/* Putting blkflow's values into json-c's objects. Keys are not copied. */
#ifndef BLKFLOW_REPORTS_JSON_VALUES_H
#define BLKFLOW_REPORTS_JSON_VALUES_H

#include <json.h>
#include <stdio.h>

#include "tools/criteria/figures.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* Returns `value`. */
json_object *put(json_object *object, const char *key, json_object *value);
void put_number(json_object *object, const char *key, uint64_t number);
/* null if it is negative. */
void put_real(json_object *object, const char *key, double number);
void put_flag(json_object *object, const char *key, bool flag);
/* For what is UTF-8 already, or NULL. */
void put_text(json_object *object, const char *key, const char *text);
void put_texts(json_object *object, const char *key, const GPtrArray *texts);
void put_bytes(json_object *object, const char *key, const char *bytes);
json_object *append_object(json_object *list);

/* NULL if nothing was measured. */
json_object *new_tally(const Tally *tally);

/* Prints the value on one line, and frees it. */
void print_json(json_object *value, FILE *out);

/* The outermost object of a command's result, with its version; and its printing, which frees it.
 */
json_object *new_result(void);
void print_result(json_object *result, FILE *out);

/* These name the file unless it is that of `function`, which may be NULL. */
void put_line(json_object *object, const Place *place, const Function *function);
void put_place(json_object *object, const Place *place, const Function *function);
void put_site(json_object *object, const Site *site, const Function *function);

/* json_function.c */
void put_function_lists(json_object *object, const Function *function);
void put_path_nodes(json_object *object, const Function *function, const Path *path);
/* The conditions of a truth table, the rows seen, and the `further` ones. */
void put_completion(json_object *object, const Function *function, guint index,
                    const GArray *further);

#endif
