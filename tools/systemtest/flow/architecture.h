/* Components, their connections, and the flows through them: what a flow file describes.
 *
 * After Piel, Gonzalez-Sanchez and Gross, "Built-in data-flow integration testing in large-scale
 * component-based systems" (2010), whose "virtual component" is a Flow here.
 *
 *     read.c, read_flows.c     the file
 *     notes.c, derive.c        ports and connections from instrumented programs
 *     enclose.c, findings.c    the components of each flow, and what is wrong with it
 *     testing.h                its tests
 *     write.h                  listings and pictures
 *
 * All of it belongs to the pool of the Architecture.
 */
#ifndef BLKFLOW_FLOW_ARCHITECTURE_H
#define BLKFLOW_FLOW_ARCHITECTURE_H

#include <stdint.h>

#include "tools/systemtest/yaml/yaml.h"

typedef enum {
    PORT_IN,
    PORT_OUT,
} Direction;

/* "in" and "out", as the file has them, and "input" and "output". */
extern const char *const direction_keys[2], *const direction_nouns[2];

typedef enum {
    COMPONENT_DECLARED,
    COMPONENT_DERIVED,
    COMPONENT_OUTSIDE, /* a source file that no component claims; it is in no flow */
} ComponentKind;

typedef struct {
    char *name;
    ComponentKind kind;
    const Yaml *node; /* NULL for a file outside */
    YamlPlace place;
    guint index;
    GPtrArray *ports[2];    /* Port, by Direction */
    GHashTable *by_name[2]; /* the same */
    /* Of a declared one. */
    const char *run; /* may be NULL */
    bool is_service;
    const Yaml *files; /* globs of what else it depends on */
    /* Of the others. */
    const Yaml *globs, *excludes;
    GPtrArray *sources;   /* char *: absolute, in order */
    uint64_t fingerprint; /* of its code and data */
} Component;

typedef struct {
    Component *owner;
    Direction direction;
    char *name;
    char *label;            /* "B.m" */
    GPtrArray *connections; /* Connection */
    bool is_named;          /* by a flow */
} Port;

typedef enum {
    CONNECTION_PIPE,
    CONNECTION_STATED, /* by the file, though a derived component is at one end */
    CONNECTION_CALL,
    CONNECTION_REFERENCE, /* to a function, with no call in sight */
    CONNECTION_CONSTANT,  /* from its user to its owner, as a call is */
    CONNECTION_VARIABLE,  /* from a writer to its owner, or from there to a reader */
    CONNECTION_KIND_COUNT
} ConnectionKind;

extern const char *const connection_kind_names[CONNECTION_KIND_COUNT];

typedef struct {
    Port *ends[2]; /* by their Direction, so it leads from ends[PORT_OUT] */
    ConnectionKind kind;
    char *label;      /* "B.n -> C.r" */
    GArray *mentions; /* Mention (notes.h), or NULL */
} Connection;

typedef enum {
    EXERCISED_NO,
    EXERCISED_UNKNOWN,
    EXERCISED_YES,
} Exercised;

/* How tests used a connection. */
typedef struct {
    Exercised state;
    uint64_t count; /* bytes of a pipe, or calls */
} Traffic;

typedef struct {
    const char *name;
    char *label; /* "flow/test": its name in the database */
    YamlPlace place;
    const char *run;     /* may be NULL */
    GHashTable *data[2]; /* from a Port to the Yaml that names a file to feed, or to expect */
    const Yaml *files;   /* globs of what else it depends on */
    double timeout;      /* 0 if it has none of its own */
} FlowTest;

typedef struct {
    const char *name;
    YamlPlace place;
    GPtrArray *ports[2];  /* Port */
    GHashTable *border;   /* from each of those to the Yaml that names it */
    GHashTable *accepted; /* a set of Port: they may be fed from outside */
    bool accepts_parallel;
    GPtrArray *tests; /* FlowTest */
    /* Filled by flow_enclose. Components are in the order of the file. */
    bool *encloses;          /* by the index of a component */
    GPtrArray *successors;   /* Component: of its inputs */
    GPtrArray *predecessors; /* Component: of its outputs */
    GPtrArray *components;   /* Component: those that are both */
    GPtrArray *connections;  /* Connection: those inside */
    GPtrArray *weak;         /* Port: inputs that nothing in the flow feeds */
    GPtrArray *shared;       /* Port: pipes that are fed from both inside and outside */
    GPtrArray *empty;        /* Component: those that own a port of the flow, yet are not in it */
    GPtrArray *parts;        /* arrays of Component with no connection between them; none or many */
    GPtrArray *findings;     /* FlowFinding: those faults in words, but for the accepted ones */
} Flow;

typedef struct Notes Notes;

typedef struct {
    Pool *pool;
    const Yaml *root;
    char *path;      /* absolute */
    char *directory; /* of the file: its paths start there, and its commands run there */
    GPtrArray *components, *connections, *flows;
    GHashTable *by_name; /* Component, but for those outside */
    Notes *notes;        /* NULL without `programs` */
} Architecture;

/* architecture.c */

Component *add_component(Architecture *architecture, const char *name, ComponentKind kind);
Flow *add_flow(Architecture *architecture, const Yaml *name);
FlowTest *add_flow_test(Pool *pool, Flow *flow, const Yaml *name);

/* These give the one that is there already, if any. */
Port *add_port(Pool *pool, Component *component, Direction direction, const char *name);
Connection *add_connection(Architecture *architecture, Port *from, Port *to, ConnectionKind kind);

/* NULL if there is none. */
Connection *find_connection(const Port *from, const Port *to);

/* A derived component has a port for all that could cross its border. Most are never used. */
bool port_is_used(const Port *port);

/* Of one that can be tested, whose components are all of one kind. */
bool flow_is_derived(const Flow *flow);

/* The caller frees these. */

/* The environment variable with its pipe: "IN_m" for its component, "IN_B_m" for a test. */
char *port_variable(const Port *port, bool for_test);
/* A path of the file as one that holds in any directory. */
char *architecture_path(const Architecture *architecture, const char *path);
/* An absolute path as one line, from the file's directory if it lies there. */
char *architecture_shown_path(const Architecture *architecture, const char *path);
/* The paths that a glob of the file matches, in order. It is an error if there are none. */
char **architecture_glob(const Architecture *architecture, const Yaml *pattern, GError **error);
/* A glob that matches just this path. */
char *quote_glob(const char *path);
/* "B, C" */
char *join_components(const GPtrArray *components);

/* read.c */

/* With its flows enclosed. */
Architecture *architecture_read(Pool *pool, const char *path, GError **error);

/* The Ports that `length` bytes of the node's text name, from `start`, as "B.m" and "B.*" do.
 * The caller frees the array, which is never empty. */
GPtrArray *read_ports(const Architecture *architecture, const Yaml *node, gsize start, gsize length,
                      Direction direction, GError **error);

/* Fails if two of the ports would have one environment variable. */
bool check_variables(const GPtrArray *ports, bool for_test, YamlPlace place, GError **error);

/* read_flows.c */

bool read_flows(Architecture *architecture, const Yaml *flows, GError **error);

/* derive.c */

/* A C++ function's name without its parameters, so overloads share a port. The caller frees it. */
char *port_name_of(const char *name);

/* Reads the programs, and gives the derived components their ports and connections. */
bool derive_components(Architecture *architecture, const Yaml *programs, GError **error);

/* enclose.c */

void flow_enclose(const Architecture *architecture, Flow *flow);
bool flow_has_connection(const Flow *flow, const Connection *connection);

/* findings.c */

typedef struct {
    bool is_error;
    const char *kind; /* "empty", "weak", "shared" or "parallel" */
    YamlPlace place;
    char *message;
} FlowFinding;

/* The last step of flow_enclose. */
void flow_add_findings(Pool *pool, Flow *flow);
/* Whether none of the Flows is empty, or with `is_strict`, has any finding. */
bool flows_are_sound(const GPtrArray *flows, bool is_strict);

#endif
