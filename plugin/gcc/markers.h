/* The markers that carry decisions and conditions (core/syntax.h) through GCC's parser. */
#ifndef BLKFLOW_MARKERS_H
#define BLKFLOW_MARKERS_H

#include "plugin/gcc/gcc.h"

/* A marker is spelled `MARKER_NAME(index, tokens...)`. */
#define MARKER_NAME "__blkflow_marker"

/* Declares that function. Call it before the file is parsed. */
void declare_marker();

/* The function whose markers the parser will meet next. */
void expect_markers(const Syntax *syntax);

/* In the tree, a marker is a call that gives its first argument. */
bool is_marker(tree node);
bool is_marker(const gimple *statement);
tree *marked_expression(tree marker);
const Marker &marker_of(tree marker);
/* Null if it marks something else. */
const SyntaxDecision *decision_of(tree marker);

#endif
