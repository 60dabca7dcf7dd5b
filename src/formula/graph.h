/* A formula as a graph of a few operations on real arrays. A transpose, a slice, a broadcast or a
 * constant factor is no operation: it is part of the tensor through which a node is read. Equal
 * nodes are one node, and a node's operands come before it. */
#ifndef RO_FORMULA_GRAPH_H
#define RO_FORMULA_GRAPH_H

#include "base/status.h"
#include "formula/entrywise.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    RO_ARRAY_AXES = 6,           /* the most that an array in a formula has */
    RO_AXES = RO_ARRAY_AXES + 2, /* and the most loops in one operation */
    RO_MOST_NODES = 50000,
    RO_MOST_SLOTS = 6 /* factors in a residual block */
};

typedef struct {
    ptrdiff_t axes, lengths[RO_AXES];
} ro_extent;

/* An index as start + step * (the index along `axis`). A fixed one has the axis -1 and step 0. */
typedef struct {
    ptrdiff_t axis, start, step;
} ro_axis_map;

typedef struct ro_node ro_node;

/* An array of some shape: `scale` times the entries of a node, with a map for each of its axes.
 * What is not in use is zero, so that equal tensors have equal bytes. */
typedef struct {
    ro_node *node;
    double scale;
    ro_extent shape;
    ro_axis_map map[RO_AXES];
} ro_tensor;

/* The arrays of an evaluation. */
typedef enum {
    RO_BASE_NONE, /* of a node that has no home */
    RO_BASE_DATA, /* at a fixed address */
    RO_BASE_POINT,
    RO_BASE_DIRECTION, /* a tangent vector, or the weights of several values */
    RO_BASE_VALUES,    /* the first result: a cost, residuals or constraints */
    RO_BASE_VECTOR,    /* the second: a gradient or a Hessian product */
    RO_BASE_FRAME,     /* working memory */
    RO_BASE_CHUNK,     /* the part of it that one thread has */
    RO_BASE_FACTOR,    /* of residual blocks, an array for each slot */
    RO_BASE_JACOBIAN = RO_BASE_FACTOR + RO_MOST_SLOTS,
    RO_BASE_COUNT = RO_BASE_JACOBIAN + RO_MOST_SLOTS
} ro_base;

/* Where the entries of a node lie. */
typedef struct {
    ro_base base;
    bool by_term; /* it has a row for each term of the batch, and for no other */
    const double *data;
    ptrdiff_t offset, strides[RO_AXES];
} ro_home;

/* Picks `rows` rows of an array, by `columns`. With `starts` it is a sparse matrix, by rows. */
typedef struct {
    ptrdiff_t rows, cols; /* cols is that of a sparse matrix */
    const size_t *starts, *columns;
    const double *weights;
    bool terms, symmetric;
} ro_selection;

typedef enum {
    RO_NODE_LEAF,
    RO_NODE_MAP,     /* a function of each entry */
    RO_NODE_PRODUCT, /* of two operands, summed over the reduced axes: any product, sum or trace */
    RO_NODE_PEAK,    /* the maximum over the reduced axes, taken as a constant */
    RO_NODE_COPY,    /* the operand's entries in row-major order, under any shape */
    RO_NODE_EMBED,   /* zeros, but for the operand at `place` */
    RO_NODE_GATHER,  /* selection @ operand */
    RO_NODE_SCATTER, /* selection^T @ operand */

    /* On each matrix of a stack. */
    RO_NODE_INVERSE,
    RO_NODE_LOGDET,
    RO_NODE_EIGEN,   /* the eigenvectors as rows, and then a row of eigenvalues */
    RO_NODE_SPECTRAL /* f(X), Df(X)[A] or D^2 f(X)[A, B], of the operands EIGEN(X), A and B */
} ro_node_kind;

typedef enum { RO_LOGM, RO_EXPM, RO_SQRTM } ro_spectral;

/* What a node varies with. */
enum { RO_ON_POINT = 1, RO_ON_DIRECTION = 2, RO_ON_BATCH = 4 };

/* Its part in a sum of terms. */
typedef enum {
    RO_NO_TERMS,
    RO_EACH_TERM, /* its first axis counts them */
    RO_ALL_TERMS  /* it is linear in sums over them */
} ro_role;

/* What makes two nodes equal. */
typedef struct {
    ro_node_kind op;
    int function; /* ro_entrywise or ro_spectral */
    unsigned reduced, count;
    ro_extent space; /* its loops, of which the first runs over rows; of a matrix, the stack's */
    ro_extent shape;
    ro_tensor in[3];
    ro_axis_map place[RO_AXES];
    const ro_selection *selection;
} ro_computation;

struct ro_node {
    ro_computation is;
    size_t id;
    unsigned varies;
    ro_role role;
    bool symmetric; /* in its last two axes */
    ro_home home;
    bool ready; /* its home holds its value */
    ro_node *next_in_bucket;
};

enum { RO_BUCKETS = 1024 };

/* After a failure every operation gives zeros, so that only the last step need look at `status`. */
typedef struct {
    ro_node **nodes;
    size_t count;
    ro_node *buckets[RO_BUCKETS];
    ro_node one;          /* what every number is a multiple of */
    ro_node *term_ones;   /* a 1 for each term, if there are terms */
    ptrdiff_t held_terms; /* those of this process */
    bool differentiating; /* which keeps a sum of terms one, and needs no checks */
    unsigned merges;      /* of products, that are under way */
    double most_entries;  /* in one node */
    struct ro_allocation *allocations;
    ro_status status;
} ro_graph;

/* ---- graph.c */

ro_status ro_graph_create(ro_graph **g, double most_entries);
void ro_graph_destroy(ro_graph *g);

/* Zeroed memory that lasts as long as the graph. NULL, and a failure, if there is none. */
void *ro_graph_allocate(ro_graph *g, size_t count, size_t size);

/* Keeps the first failure. */
#define RO_GRAPH_FAIL(g, ...)                                                                      \
    ((void)((g)->status = (g)->status ? (g)->status : ro_fail(RO_BAD_ARGUMENT, __VA_ARGS__)))

/* The node that does this: one that exists or NULL; or one that is made if need be. */
ro_node *ro_graph_find(const ro_graph *g, const ro_computation *operation);
ro_tensor ro_graph_node(ro_graph *g, const ro_computation *operation);

ro_tensor ro_graph_leaf(ro_graph *g, ro_extent shape, ro_home home, ro_role role);

/* A node that adds x into `home`. NULL for zeros. */
ro_node *ro_graph_store(ro_graph *g, ro_tensor x, ro_home home);

/* Marks, by their ids, all that the marked nodes need, as far as nodes that are ready. Returns
 * `needed`, which may be NULL. */
bool *ro_graph_needs(const ro_graph *g, bool *needed);

/* A home without gaps, in row-major order. */
ro_home ro_home_of(ro_base base, const double *data, ptrdiff_t offset, ro_extent shape);

/* Whether each row of a node is without gaps. */
bool ro_has_dense_rows(const ro_node *node);

/* Sets `symmetric` from the values of a constant. */
void ro_notice_symmetry(ro_node *node);

/* ---- view.c: other ways to read a node */

/* The product of the lengths from an axis on. */
ptrdiff_t ro_entries_from(ro_extent shape, ptrdiff_t axis);
bool ro_same_extent(ro_extent a, ro_extent b);

ro_tensor ro_tensor_whole(ro_node *node);
ro_tensor ro_tensor_number(ro_graph *g, double number, ro_extent shape);
ro_tensor ro_tensor_scaled(ro_tensor x, double factor);

/* `map` gives each of x's indices from those of the result. */
ro_tensor ro_tensor_view(ro_tensor x, ro_extent shape, const ro_axis_map *map);

/* The map that keeps each axis where it is, so that any new ones come last. */
extern const ro_axis_map ro_same_axes[RO_AXES];

/* By NumPy's rule, which matches the last axes. */
ro_tensor ro_tensor_broadcast(ro_tensor x, ro_extent shape);

/* With a new axis of length 1; without the axes of a mask, at their first index; and with one axis
 * moved. A negative axis counts from the end of the result. */
ro_tensor ro_tensor_insert_axis(ro_tensor x, ptrdiff_t axis);
ro_tensor ro_tensor_drop_axes(ro_tensor x, unsigned mask);
ro_tensor ro_tensor_move_axis(ro_tensor x, ptrdiff_t from, ptrdiff_t to);

/* The axes along which x varies, as a mask. */
unsigned ro_tensor_axes_used(ro_tensor x);

/* But for their scales. */
bool ro_tensor_same_view(ro_tensor a, ro_tensor b);

/* Whether row i of an array of this shape is within row i of what `map` reads, for all its rows. */
bool ro_maps_rows(const ro_axis_map *map, ro_extent read, ro_extent shape);

static inline bool ro_follows_rows(ro_tensor x)
{
    return ro_maps_rows(x.map, x.node->is.shape, x.shape);
}

static inline bool ro_is_number(ro_tensor x)
{
    return x.node->is.op == RO_NODE_LEAF && x.node->id == 0;
}

static inline bool ro_is_zero(ro_tensor x)
{
    return x.scale == 0;
}

static inline ro_tensor ro_tensor_transpose(ro_tensor x)
{
    return ro_tensor_move_axis(x, -1, -2);
}

static inline unsigned ro_all_axes(ro_extent shape)
{
    return (1U << shape.axes) - 1;
}

/* ---- operations.c. Two operands have one shape, and a reduced axis stays, with the length 1. */

ro_tensor ro_tensor_map(ro_graph *g, ro_entrywise f, ro_tensor x, ro_tensor y);
ro_tensor ro_tensor_add(ro_graph *g, ro_tensor x, ro_tensor y);
ro_tensor ro_tensor_contract(ro_graph *g, ro_tensor x, ro_tensor y, unsigned reduced);
ro_tensor ro_tensor_multiply(ro_graph *g, ro_tensor x, ro_tensor y);
ro_tensor ro_tensor_sum(ro_graph *g, ro_tensor x, unsigned reduced);
ro_tensor ro_tensor_peak(ro_graph *g, ro_tensor x, unsigned reduced);

/* As ro_tensor_contract, if the node exists. Otherwise the result's node is NULL. */
ro_tensor ro_tensor_find_contraction(ro_graph *g, ro_tensor x, ro_tensor y, unsigned reduced);

/* If x reads a product: its two factors, over x's axes and then the reduced ones. */
bool ro_tensor_factors(ro_tensor x, ro_tensor factors[2], unsigned *reduced);

/* Of stacks of matrices, which are broadcast. */
ro_tensor ro_tensor_matmul(ro_graph *g, ro_tensor x, ro_tensor y);

/* x as the whole of a node whose rows have no gaps, which is a copy if need be. */
ro_tensor ro_tensor_dense(ro_graph *g, ro_tensor x);

ro_tensor ro_tensor_reshape(ro_graph *g, ro_tensor x, ro_extent shape);

/* The array of that shape whose view through `place` is x, and which is otherwise zero. */
ro_tensor ro_tensor_embed(ro_graph *g, ro_tensor x, ro_extent shape, const ro_axis_map *place);

ro_tensor ro_tensor_gather(ro_graph *g, const ro_selection *s, ro_tensor x);
ro_tensor ro_tensor_scatter(ro_graph *g, const ro_selection *s, ro_tensor x, ptrdiff_t rows);

ro_tensor ro_tensor_of_matrices(ro_graph *g, ro_node_kind op, int function, unsigned count,
                                const ro_tensor *in);

/* The shape to which two are broadcast. False if there is none. */
bool ro_common_extent(ro_extent a, ro_extent b, ro_extent *common);

#endif
