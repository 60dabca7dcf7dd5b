/* Walks the tree of a text, and builds its graph. */
#include "formula/value.h"

#include "base/options.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void ro_scope_define(ro_scope *s, ro_span name, ro_value value)
{
    ro_variable *variable = ro_graph_allocate(s->graph, 1, sizeof *variable);
    if (variable) {
        *variable = (ro_variable){name, value, s->variables};
        s->variables = variable;
    }
}

void ro_scope_blame(ro_scope *s, const char *at, ro_span quote)
{
    if (s->graph->status == RO_BAD_ARGUMENT && s->text) {
        ro_blame_text(RO_BAD_ARGUMENT, s->text, at, quote);
        s->text = NULL;
    }
}

void ro_fail_unknown(ro_graph *g, const char *kind, ro_span name, size_t count,
                     const ro_span *known)
{
    enum { LONGEST = 48, MOST_EDITS = 2 };
    char misspelt[LONGEST], offered[LONGEST], nearest[LONGEST] = "";
    snprintf(misspelt, sizeof misspelt, "%.*s", RO_SPAN(name));
    ro_spelling spelling = {.misspelt = misspelt};
    for (size_t i = 0; i < count; i++) {
        const ro_spelling before = spelling;
        snprintf(offered, sizeof offered, "%.*s", RO_SPAN(known[i]));
        if (*offered != '_')
            ro_spelling_offer(&spelling, offered);
        if (spelling.nearest && (!before.nearest || spelling.edits < before.edits))
            memcpy(nearest, offered, sizeof nearest);
    }
    if (*nearest && spelling.edits <= MOST_EDITS && 4 * spelling.edits <= strlen(misspelt))
        RO_GRAPH_FAIL(g, "no %s is named %s; did you mean %s?", kind, misspelt, nearest);
    else
        RO_GRAPH_FAIL(g, "no %s is named %s", kind, misspelt);
}

static ro_value of_name(ro_scope *s, ro_span name)
{
    enum { MOST_OFFERED = 64 };
    static const struct {
        const char *name;
        double value;
    } constants[] = {{"pi", M_PI}, {"True", 1}, {"False", 0}};
    ro_span known[MOST_OFFERED];
    size_t count = 0;
    for (const ro_variable *v = s->variables; v; v = v->earlier) {
        const ptrdiff_t length = name.end - name.start;
        if (v->name.end - v->name.start == length &&
            memcmp(v->name.start, name.start, (size_t)length) == 0)
            return v->value;
        if (count < MOST_OFFERED)
            known[count++] = v->name;
    }
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (ro_span_is(name, constants[i].name))
            return ro_value_number(s->graph, constants[i].value);
    if (ro_span_is(name, "np") || ro_span_is(name, "numpy"))
        RO_GRAPH_FAIL(s->graph, "functions go by their bare names, such as sum and norm");
    ro_fail_unknown(s->graph, "unknown, array or step", name, count, known);
    return ro_value_number(s->graph, 0);
}

static ro_value of_tuple(ro_scope *s, const ro_syntax *tuple)
{
    ro_value all = ro_value_number(s->graph, 0);
    ro_extent *integers = &all.re.shape;
    all.kind = RO_VALUE_TUPLE;
    for (const ro_syntax *item = tuple->first; item; item = item->next) {
        const ro_value x = ro_value_of(s, item);
        if (ro_need_axes(s->graph, integers->axes + 1))
            ro_need_integer(s->graph, &x, &integers->lengths[integers->axes++]);
    }
    return all;
}

/* x @ ... @ ..., for the run of operands after *last, which it moves to the end of the run. */
static ro_value of_chain(ro_scope *s, ro_value x, const ro_syntax **last)
{
    ro_value operands[RO_LONGEST_CHAIN] = {x};
    size_t count = 1;
    const char *start = (*last)->text.start;
    while (count < RO_LONGEST_CHAIN && (*last)->next && *(*last)->next->label.start == '@' &&
           !s->graph->status) {
        const ro_syntax *left = *last, *right = *last = left->next;
        operands[count] = ro_value_of(s, right);

        /* Two neighbours that do not fit are a clearer message than the product so far. */
        ro_value neighbour = operands[count - 1];
        if (neighbour.re.shape.axes > 1)
            ro_matmul_extent(s->graph, &neighbour, &operands[count]);
        ro_scope_blame(s, right->label.start, (ro_span){left->text.start, right->text.end});
        ro_matmul_extent(s->graph, &x, &operands[count++]);
        ro_scope_blame(s, right->label.start, (ro_span){start, right->text.end});
    }
    return s->graph->status ? x : ro_value_matmul(s->graph, count, operands);
}

static ro_value of_sequence(ro_scope *s, const ro_syntax *sequence)
{
    const ro_syntax *last = sequence->first;
    ro_value x = ro_value_of(s, last);
    while (last->next && !s->graph->status) {
        const ro_span sign = last->next->label;
        if (*sign.start == '@') {
            x = of_chain(s, x, &last);
        } else {
            last = last->next;
            x = ro_value_arithmetic(s->graph, (char)(ro_span_is(sign, "**") ? '^' : *sign.start), x,
                                    ro_value_of(s, last));
        }
        ro_scope_blame(s, sign.start, (ro_span){sequence->first->text.start, last->text.end});
    }
    return x;
}

static ro_value of_syntax(ro_scope *s, const ro_syntax *e)
{
    ro_graph *g = s->graph;
    ro_value x = ro_value_number(g, e->number);
    switch (e->kind) {
    case RO_SYNTAX_NUMBER:
        return x;
    case RO_SYNTAX_IMAGINARY:
        return (ro_value){.kind = RO_VALUE_COMPLEX, .re = x.im, .im = x.re};
    case RO_SYNTAX_NAME:
        return of_name(s, e->name);
    case RO_SYNTAX_NEGATION:
        return ro_value_arithmetic(g, '*', ro_value_number(g, -1), ro_value_of(s, e->first));
    case RO_SYNTAX_SEQUENCE:
        return of_sequence(s, e);
    case RO_SYNTAX_CALL:
        return ro_value_call(s, e);
    case RO_SYNTAX_ATTRIBUTE:
        return ro_value_attribute(g, ro_value_of(s, e->first), e->name);
    case RO_SYNTAX_SUBSCRIPT:
        return ro_value_subscript(s, ro_value_of(s, e->first), e->first->next);
    case RO_SYNTAX_TUPLE:
        return of_tuple(s, e);
    default:
        if (e->kind != RO_SYNTAX_NONE)
            RO_GRAPH_FAIL(g, "this serves only within [ ]");
        x.kind = RO_VALUE_NONE;
        return x;
    }
}

ro_value ro_value_of(ro_scope *s, const ro_syntax *expression)
{
    const ro_value x = s->graph->status ? (ro_value){0} : of_syntax(s, expression);
    ro_scope_blame(s, expression->text.start, expression->text);
    return s->graph->status ? ro_value_number(s->graph, 0) : x;
}

const ro_syntax *ro_scope_enter(ro_scope *s, const ro_parsed *parsed)
{
    s->text = s->graph->status ? NULL : parsed->text;
    const ro_syntax *step = parsed->root->first;
    for (; step->next; step = step->next)
        ro_scope_define(s, step->label, ro_value_of(s, step));
    return step;
}

ro_value ro_expand(ro_graph *g, const char *text, const char *names, const ro_value *values)
{
    enum { MOST_NAMES = 3 };
    ro_variable variables[MOST_NAMES];
    ro_scope s = {.graph = g};
    for (size_t i = 0; names[i]; s.variables = &variables[i++])
        variables[i] = (ro_variable){{names + i, names + i + 1}, values[i], s.variables};
    ro_parsed parsed = {0};
    g->status = g->status ? g->status : ro_parse(&parsed, text, false);
    const ro_value x = g->status ? ro_value_number(g, 0) : ro_value_of(&s, parsed.root->first);
    ro_parsed_free(&parsed);
    return x;
}
