/* Recursive descent, with one function for each level of precedence. After a failure the scanner
 * gives only the end of the text, so that every loop ends. */
#include "formula/syntax.h"

#include "base/print.h"

#include <math.h>
#include <riemopt/formula.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"

typedef struct {
    const char *text;
    ro_span token;
    const char *previous_end;
    unsigned brackets, depth;
    ro_syntax *unused, *end; /* nodes; the one at `end` is handed out after a failure */
    ro_status status;
} parser;

ro_span ro_span_of(const char *text)
{
    return (ro_span){text, strchr(text, 0)};
}

bool ro_span_is(ro_span span, const char *word)
{
    const size_t length = (size_t)(span.end - span.start);
    return strlen(word) == length && (length == 0 || memcmp(span.start, word, length) == 0);
}

static bool among(char c, const char *set)
{
    return c && strchr(set, c);
}

bool ro_is_name(const char *text)
{
    return among(*text, LETTERS) && !text[strspn(text, LETTERS DIGITS)];
}

ro_status ro_blame_text(ro_status status, const char *text, const char *at, ro_span quote)
{
    enum { LONGEST_QUOTE = 60 };
    size_t line = 1, column = 1;
    for (const char *c = text; c < at; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + 1;
    }
    const ptrdiff_t length = quote.end - quote.start;
    if (length > 0)
        ro_fail(status, "`%.*s%s`: %s", (int)(length > LONGEST_QUOTE ? LONGEST_QUOTE : length),
                quote.start, length > LONGEST_QUOTE ? "..." : "", ro_last_error());
    const char *newline = strchr(text, '\n');
    return newline && newline[1]
               ? ro_fail(status, "line %zu, column %zu: %s", line, column, ro_last_error())
               : ro_fail(status, "column %zu: %s", column, ro_last_error());
}

/* ---- Tokens */

static void fail(parser *p, const char *why)
{
    if (!p->status)
        p->status = ro_blame_text(ro_fail(RO_BAD_ARGUMENT, "%s", why), p->text, p->token.start,
                                  *p->token.start == '\n' ? (ro_span){0} : p->token);
    p->token.start = p->token.end = strchr(p->text, 0);
}

static bool starts_number(const char *c)
{
    return among(c[*c == '.'], DIGITS);
}

static const char *end_of_token(const char *c)
{
    static const char *const long_ones[] = {"**", "...", "==", "<=", ">=", "!=", "//"};
    if (starts_number(c)) {
        while (among(*c, LETTERS DIGITS ".") || (among(*c, "+-") && among(c[-1], "eE")))
            c++;
        return c;
    }
    if (among(*c, LETTERS))
        return c + strspn(c, LETTERS DIGITS);
    for (size_t i = 0; i < sizeof long_ones / sizeof *long_ones; i++)
        if (strncmp(c, long_ones[i], strlen(long_ones[i])) == 0)
            return c + strlen(long_ones[i]);
    c += *c != 0;
    while (((unsigned char)*c & 0xc0) == 0x80) /* the rest of a character in UTF-8 */
        c++;
    return c;
}

/* Within brackets a line goes on. */
static void advance(parser *p)
{
    const char *c = p->previous_end = p->token.end;
    p->brackets += (unsigned)(p->token.start < c && among(*p->token.start, "(["));
    p->brackets -= (unsigned)(p->token.start < c && among(*p->token.start, ")]"));
    for (const char *before = NULL; c != before;) {
        before = c;
        c += strspn(c, p->brackets ? " \t\r\n" : " \t\r");
        c += *c == '#' ? strcspn(c, "\n") : c[0] == '\\' && c[1] == '\n' ? 2 : 0;
    }
    p->token = (ro_span){c, end_of_token(c)};
}

static bool at(const parser *p, const char *word)
{
    return ro_span_is(p->token, word);
}

static bool accept(parser *p, const char *word)
{
    const bool found = at(p, word);
    if (found)
        advance(p);
    return found;
}

/* What users of MATLAB and of mathematics write. */
static void fail_expecting(parser *p, const char *expectation)
{
    fail(p, at(p, "^")   ? "a power is written **"
            : at(p, "'") ? "a transpose is written .T"
                         : expectation);
}

/* ---- Nodes */

static ro_syntax *begin(parser *p, ro_syntax_kind kind, ro_syntax *first)
{
    ro_syntax *node = p->unused < p->end ? p->unused++ : p->end;
    *node = (ro_syntax){
        .kind = kind, .text.start = first ? first->text.start : p->token.start, .first = first};
    return node;
}

static ro_syntax *finish(parser *p, ro_syntax *node)
{
    node->text.end = p->previous_end;
    for (const ro_syntax *child = node->first; child && !p->status; child = child->next)
        node->depth = child->depth >= node->depth ? child->depth + 1 : node->depth;
    if (node->depth > RO_FORMULA_MOST_DEPTH)
        fail(p, "the formula is nested too deeply; name some steps");
    return node;
}

static ro_syntax *expression(parser *p);

/* `name = expression`, or an expression. */
static ro_syntax *labelled(parser *p)
{
    parser ahead = *p;
    advance(&ahead);
    ro_span label = {0};
    if (among(*p->token.start, LETTERS) && at(&ahead, "=")) {
        label = p->token;
        advance(p);
        advance(p);
    }
    ro_syntax *node = expression(p);
    node->label = label;
    return node;
}

static ro_syntax *bound(parser *p)
{
    return at(p, ":") || at(p, ",") || at(p, "]") ? finish(p, begin(p, RO_SYNTAX_NONE, NULL))
                                                  : expression(p);
}

static ro_syntax *index_or_slice(parser *p)
{
    ro_syntax *start = at(p, ":") ? bound(p) : expression(p);
    if (!accept(p, ":"))
        return start;
    ro_syntax *stop = start->next = bound(p);
    stop->next = accept(p, ":") ? bound(p) : begin(p, RO_SYNTAX_NONE, NULL);
    return finish(p, begin(p, RO_SYNTAX_SLICE, start));
}

/* Appends items, separated by commas, up to a closing bracket. */
static ro_syntax *items(parser *p, ro_syntax *node, ro_syntax *(*item)(parser *), const char *close)
{
    ro_syntax **tail = node->first ? &node->first->next : &node->first;
    while (!at(p, close)) {
        *tail = item(p);
        tail = &(*tail)->next;
        if (!accept(p, ","))
            break;
    }
    if (!accept(p, close))
        fail_expecting(p, *close == ')' ? "expected a comma or )" : "expected a comma or ]");
    return finish(p, node);
}

static ro_syntax *number(parser *p)
{
    const bool imaginary = among(p->token.end[-1], "jJ");
    ro_syntax *node = begin(p, imaginary ? RO_SYNTAX_IMAGINARY : RO_SYNTAX_NUMBER, NULL);
    char *end = NULL;
    if (!ro_scan_number(p->token.start, &end, &node->number))
        p->status = ro_no_memory();
    if (end != p->token.end - imaginary || !isfinite(node->number))
        fail(p, "this is not a number");
    advance(p);
    return finish(p, node);
}

static ro_syntax *atom(parser *p)
{
    if (starts_number(p->token.start))
        return number(p);
    ro_syntax *node = begin(p, RO_SYNTAX_TUPLE, NULL);
    if (accept(p, "["))
        return items(p, node, expression, "]");
    if (accept(p, "(")) {
        if (at(p, ")"))
            return items(p, node, expression, ")");
        ro_syntax *inner = node->first = expression(p);
        if (accept(p, ","))
            return items(p, node, expression, ")");
        if (!accept(p, ")"))
            fail_expecting(p, "expected an operator or )");
        inner->text = (ro_span){node->text.start, p->previous_end};
        return inner;
    }
    node->name = p->token;
    node->kind = at(p, "...")    ? RO_SYNTAX_ELLIPSIS
                 : at(p, "None") ? RO_SYNTAX_NONE
                                 : RO_SYNTAX_NAME;
    if (node->kind == RO_SYNTAX_NAME && !among(*p->token.start, LETTERS))
        fail(p, *p->token.start ? "expected a number, a name or (" : "the formula ends too soon");
    advance(p);
    if (node->kind != RO_SYNTAX_NAME || !accept(p, "("))
        return finish(p, node);
    node->kind = RO_SYNTAX_CALL;
    return items(p, node, labelled, ")");
}

static ro_syntax *postfix(parser *p)
{
    ro_syntax *node = atom(p);
    while (at(p, "[") || at(p, ".")) {
        if (accept(p, "[")) {
            if (at(p, "]"))
                fail(p, "expected an index");
            node = items(p, begin(p, RO_SYNTAX_SUBSCRIPT, node), index_or_slice, "]");
            continue;
        }
        advance(p);
        node = begin(p, RO_SYNTAX_ATTRIBUTE, node);
        node->name = p->token;
        if (!among(*p->token.start, LETTERS))
            fail(p, "expected a name after the dot");
        advance(p);
        node->kind = accept(p, "(") ? RO_SYNTAX_CALL : node->kind;
        node = node->kind == RO_SYNTAX_CALL ? items(p, node, labelled, ")") : finish(p, node);
    }
    return node;
}

/* `first`, and then an operand after each of the `operators`, which end with NULL. */
static ro_syntax *sequence(parser *p, ro_syntax *first, ro_syntax *(*operand)(parser *),
                           const char *const *operators)
{
    ro_syntax *last = first;
    for (const char *const *word = operators; *word;) {
        const ro_span label = p->token;
        if (!accept(p, *word++))
            continue;
        last = last->next = operand(p);
        last->label = label;
        word = operators;
    }
    return last == first ? first : finish(p, begin(p, RO_SYNTAX_SEQUENCE, first));
}

/* -x ** -y ** z is -(x ** (-(y ** z))). */
static ro_syntax *factor(parser *p)
{
    if (++p->depth > RO_FORMULA_MOST_DEPTH)
        fail(p, "the formula is nested too deeply; name some steps");
    while (accept(p, "+"))
        continue;
    ro_syntax *node;
    if (at(p, "-")) {
        node = begin(p, RO_SYNTAX_NEGATION, NULL);
        advance(p);
        node->first = factor(p);
        finish(p, node);
    } else {
        node = sequence(p, postfix(p), factor, (const char *const[]){"**", NULL});
    }
    p->depth--;
    return node;
}

static ro_syntax *term(parser *p)
{
    return sequence(p, factor(p), factor, (const char *const[]){"*", "/", "@", NULL});
}

static ro_syntax *expression(parser *p)
{
    return sequence(p, term(p), term, (const char *const[]){"+", "-", NULL});
}

static bool accept_separators(parser *p)
{
    bool any = false;
    while (accept(p, ";") || accept(p, "\n"))
        any = true;
    return any;
}

static ro_syntax *steps(parser *p, bool constraint)
{
    accept_separators(p);
    ro_syntax *all = begin(p, RO_SYNTAX_STEPS, NULL), **tail = &all->first;
    for (*tail = labelled(p); (*tail)->label.start; *tail = labelled(p)) {
        if (!accept_separators(p) && !at(p, ""))
            fail_expecting(p, "expected an operator, or ; after the step");
        if (at(p, ""))
            fail(p, "the formula ends with a named step, and gives no result");
        tail = &(*tail)->next;
        if (p->status)
            return all;
    }
    if (constraint) {
        const ro_syntax *left = *tail;
        *tail = sequence(p, *tail, expression, (const char *const[]){"==", "<=", ">=", NULL});
        if (*tail == left)
            fail_expecting(p, "expected ==, <= or >=");
    }
    const bool separated = accept_separators(p);
    if (!at(p, ""))
        fail_expecting(p, separated ? "this follows the result; only the last step has no name"
                                    : "expected an operator");
    return all;
}

ro_status ro_parse(ro_parsed *parsed, const char *text, bool constraint)
{
    enum { NODES_A_CHARACTER = 4 }; /* as in a slice that is only a colon */
    *parsed = (ro_parsed){0};
    const size_t length = strnlen(text, RO_FORMULA_MOST_LENGTH + 1);
    if (length > RO_FORMULA_MOST_LENGTH)
        return ro_fail(RO_BAD_ARGUMENT, "the formula is longer than %d bytes",
                       RO_FORMULA_MOST_LENGTH);
    const size_t room = NODES_A_CHARACTER * (length + 1);
    parsed->text = malloc(length + 1);
    parsed->nodes = malloc((room + 1) * sizeof *parsed->nodes);
    if (!parsed->text || !parsed->nodes)
        return ro_no_memory();
    text = memcpy(parsed->text, text, length + 1);
    parser p = {.text = text, .token = {text, text}, .unused = parsed->nodes};
    p.end = p.unused + room;
    advance(&p);
    parsed->root = steps(&p, constraint);
    return p.status;
}

void ro_parsed_free(ro_parsed *parsed)
{
    free(parsed->text);
    free(parsed->nodes);
}
