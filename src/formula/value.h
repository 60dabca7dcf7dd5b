/* What an expression stands for, and NumPy's operations on that. A complex array is a pair of real
 * ones, so that the graph and its derivatives need know only real numbers. */
#ifndef RO_FORMULA_VALUE_H
#define RO_FORMULA_VALUE_H

#include "formula/graph.h"
#include "formula/syntax.h"

typedef enum {
    RO_VALUE_REAL, /* whose imaginary part is zero */
    RO_VALUE_COMPLEX,
    RO_VALUE_PARTS,   /* of a point, such as R and t; re and im stand for the two */
    RO_VALUE_INDICES, /* in `selection` */
    RO_VALUE_SPARSE,  /* `selection`, or its transpose, times re.scale */
    RO_VALUE_TUPLE,   /* of whole numbers, which are the lengths of re.shape */
    RO_VALUE_NONE
} ro_value_kind;

typedef struct {
    ro_value_kind kind;
    bool transposed;
    ro_tensor re, im;
    const ro_selection *selection;
    const char *names[2]; /* of the parts */
    ptrdiff_t shared;     /* the first axes, which count the points that have the parts */
} ro_value;

typedef struct ro_variable {
    ro_span name;
    ro_value value;
    const struct ro_variable *earlier;
} ro_variable;

typedef struct {
    ro_graph *graph;
    const ro_variable *variables;
    const char *text; /* in which a failure is to be placed; NULL once it has been */
} ro_scope;

/* ---- value.c. The operands are real or complex, as ro_need_array checks. */

ro_value ro_value_real(ro_graph *g, ro_tensor x);
ro_value ro_value_number(ro_graph *g, double number);

/* These fail, and say why, unless it is so. */
bool ro_need_array(ro_graph *g, const ro_value *x);
bool ro_need_integer(ro_graph *g, const ro_value *x, ptrdiff_t *integer);
bool ro_need_axes(ro_graph *g, ptrdiff_t axes);

typedef struct {
    char text[RO_AXES * 24];
} ro_extent_words;

/* "30 × 4", "a vector of 5" or "a number". */
ro_extent_words ro_describe_extent(ro_extent shape);

ro_value ro_value_view(ro_value x, ro_extent shape, const ro_axis_map *map);
ro_value ro_value_move_axis(ro_value x, ptrdiff_t from, ptrdiff_t to);
ro_value ro_value_drop_axes(ro_value x, unsigned mask);
ro_value ro_value_reshape(ro_graph *g, ro_value x, ro_extent shape);
ro_value ro_value_scaled(ro_value x, double factor);

/* `sign` is the first character of + - * or /, or ^ for a power. */
ro_value ro_value_arithmetic(ro_graph *g, char sign, ro_value x, ro_value y);

/* y is used only by a function of two. */
ro_value ro_value_map(ro_graph *g, ro_entrywise f, ro_value x, ro_value y);

/* ---- matmul.c. Operands may also be sparse. */

/* Fails unless x @ y has a shape. Then x takes that shape, though not the entries. */
bool ro_matmul_extent(ro_graph *g, ro_value *x, const ro_value *y);

/* The product of operands whose shapes agree, in the cheapest order. */
enum { RO_LONGEST_CHAIN = 12 };
ro_value ro_value_matmul(ro_graph *g, size_t count, const ro_value *operands);

/* ---- subscript.c */

ro_value ro_value_subscript(ro_scope *s, ro_value x, const ro_syntax *indices);

/* ---- functions.c */

ro_value ro_value_call(ro_scope *s, const ro_syntax *call);
ro_value ro_value_attribute(ro_graph *g, ro_value x, ro_span name);

/* ---- language.c */

void ro_scope_define(ro_scope *s, ro_span name, ro_value value);

/* Defines the named steps of a text, and returns its last statement. */
const ro_syntax *ro_scope_enter(ro_scope *s, const ro_parsed *parsed);

ro_value ro_value_of(ro_scope *s, const ro_syntax *expression);

/* Gives a failure that has no place yet the place `at` and the words of `quote`. */
void ro_scope_blame(ro_scope *s, const char *at, ro_span quote);

/* The value of one of our own formulas, whose variables are the letters of `names`. */
ro_value ro_expand(ro_graph *g, const char *text, const char *names, const ro_value *values);

/* Fails for a name of some kind that is not known, and suggests the nearest that is. */
void ro_fail_unknown(ro_graph *g, const char *kind, ro_span name, size_t count,
                     const ro_span *known);

#endif
