/* The text of a formula as a tree. The grammar is that of Python's expressions. */
#ifndef RO_FORMULA_SYNTAX_H
#define RO_FORMULA_SYNTAX_H

#include "base/status.h"

#include <stdbool.h>

typedef struct {
    const char *start, *end;
} ro_span;

typedef enum {
    RO_SYNTAX_NUMBER,
    RO_SYNTAX_IMAGINARY,
    RO_SYNTAX_NAME,
    RO_SYNTAX_NEGATION,
    RO_SYNTAX_SEQUENCE,  /* operands of one precedence, each but the first with its operator */
    RO_SYNTAX_CALL,      /* of `name`; x.name(y) is name(x, y) */
    RO_SYNTAX_ATTRIBUTE, /* `name` of its one child */
    RO_SYNTAX_SUBSCRIPT, /* an array, and then the indices */
    RO_SYNTAX_SLICE,     /* start, stop and step */
    RO_SYNTAX_TUPLE,
    RO_SYNTAX_NONE, /* also what a slice leaves out */
    RO_SYNTAX_ELLIPSIS,
    RO_SYNTAX_STEPS /* statements, of which the last gives the result */
} ro_syntax_kind;

typedef struct ro_syntax {
    ro_syntax_kind kind;
    ro_span text, name;
    ro_span label; /* the operator before it, or the name in `name = ...` */
    double number;
    unsigned depth;
    struct ro_syntax *first, *next; /* child, and sibling */
} ro_syntax;

typedef struct {
    char *text;
    ro_syntax *nodes, *root;
} ro_parsed;

/* Copies the text. A `constraint` ends in a sequence of comparisons. Free it in either case. */
ro_status ro_parse(ro_parsed *parsed, const char *text, bool constraint);
void ro_parsed_free(ro_parsed *parsed);

ro_span ro_span_of(const char *text);
bool ro_span_is(ro_span span, const char *word);
bool ro_is_name(const char *text);

/* Puts the place `at` within `text`, and the words of `quote`, before the last message. */
ro_status ro_blame_text(ro_status status, const char *text, const char *at, ro_span quote);

/* For "%.*s". */
#define RO_SPAN(span) (int)((span).end - (span).start), (span).start

#endif
