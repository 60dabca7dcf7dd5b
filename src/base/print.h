/* Numbers as text, whatever the locale. */
#ifndef RO_BASE_PRINT_H
#define RO_BASE_PRINT_H

#include <stdbool.h>
#include <stdio.h>

/* fprintf with a decimal point in every locale. False after a failure. */
bool ro_print(FILE *file, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* strtod with a decimal point in every locale. False if there is no memory for that. */
bool ro_scan_number(const char *text, char **end, double *value);

#endif
