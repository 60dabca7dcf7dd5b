/* Derivatives of a graph, as more of the same graph. A Hessian product is the derivative of the
 * gradient along a direction. */
#ifndef RO_FORMULA_DERIVATIVE_H
#define RO_FORMULA_DERIVATIVE_H

#include "formula/graph.h"

/* One of several arrays whose sum or whose sequence is a result, and its place in that result. */
typedef struct ro_summand {
    ro_tensor value;
    ro_home home;
    struct ro_summand *next;
} ro_summand;

/* Puts one before *list, or adds it to one with the same view and place. */
void ro_summands_add(ro_graph *g, ro_summand **list, ro_tensor value, ro_home home);

/* The gradient of the sum of the outputs' entries, laid out in RO_BASE_VECTOR as the point is, or
 * in the Jacobian of each slot. If they are `weighted`, RO_BASE_DIRECTION holds the weights, laid
 * out as the outputs are. */
ro_summand *ro_graph_gradient(ro_graph *g, const ro_summand *outputs, bool weighted);

/* The derivatives along RO_BASE_DIRECTION, which is laid out as the point is. */
ro_summand *ro_graph_tangents(ro_graph *g, const ro_summand *outputs);

/* As ro_graph_needs. */
bool *ro_summands_need(ro_graph *g, const ro_summand *list);

#endif
