/* Options are text, "key=value key=value", or NULL for the defaults. A value with blanks goes in
 * double quotes, with "" for a quote. A later pair overrides an earlier one. Numbers have a
 * decimal point in every locale. */
#ifndef RIEMOPT_OPTIONS_H
#define RIEMOPT_OPTIONS_H

#include <riemopt/status.h>

RO_BEGIN_API

enum { RO_TEXT_SIZE = 4096 };

typedef enum {
    RO_OPTION_REAL,   /* double */
    RO_OPTION_COUNT,  /* uint64_t */
    RO_OPTION_CHOICE, /* int, the position among the choices */
    RO_OPTION_TEXT    /* char[RO_TEXT_SIZE] */
} ro_option_type;

/* A row of an option table. A row whose name is NULL ends the table. */
typedef struct {
    const char *name;
    ro_option_type type;
    size_t offset;       /* of the field in the struct that receives the values */
    const char *initial; /* the default; "auto" stores NaN in a real and 0 in a count */
    double min, max;     /* the closed range of a real or a count */
    const char *choices; /* "qr|polar" */
    const char *help;
} ro_option;

/* Fills the struct `values` with the table's defaults, and then from `options`. RO_BAD_OPTION for
 * an unknown name, or a value that is malformed or out of range. */
ro_status ro_options_parse(const ro_option *table, const char *options, void *values);

RO_END_API

#endif
