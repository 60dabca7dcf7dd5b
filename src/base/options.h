/* Options against several tables at once, as a solver has its own and the shared ones. */
#ifndef RO_BASE_OPTIONS_H
#define RO_BASE_OPTIONS_H

#include <riemopt/options.h>

typedef struct {
    const ro_option *table; /* may be NULL */
    void *values;           /* NULL: the names are known, but another reader stores them */
} ro_option_set;

/* Sets the defaults, and then the pairs of `text`. The second form passes over unknown names,
 * which another reader checks. */
ro_status ro_options_read(const ro_option_set *sets, size_t count, const char *text);
ro_status ro_options_pick(const ro_option *table, const char *text, void *values);

/* One option, by a number or by text. */
ro_status ro_options_set_real(const ro_option_set *sets, size_t count, const char *name,
                              double value);
ro_status ro_options_set_text(const ro_option_set *sets, size_t count, const char *name,
                              const char *value);

/* Looks for the known name that is the fewest edits from a misspelt one. */
typedef struct {
    const char *misspelt;
    const char *nearest; /* NULL until a name has been offered */
    size_t edits;
} ro_spelling;

void ro_spelling_offer(ro_spelling *spelling, const char *name);

#endif
