/* The table of operations in docs/manifolds.md says what the vtables do. */
#include "support/catalogue.h"

#include <stdio.h>

enum { MOST_ROWS = 64, LINE = 256 };

static char rows[MOST_ROWS][LINE];
static bool seen[MOST_ROWS];
static size_t row_count;

static void read_rows(void)
{
    FILE *page = fopen(SOURCE_DIR "/docs/manifolds.md", "r");
    cr_assert_not_null(page);
    while (row_count < MOST_ROWS && fgets(rows[row_count], LINE, page))
        row_count += strstr(rows[row_count], "| yes |") != NULL;
    fclose(page);
}

static void has_its_row(const ro_manifold *m, const char *label)
{
    static const ro_capability columns[] = {RO_HAS_EXP,
                                            RO_HAS_LOG,
                                            RO_HAS_DIST,
                                            RO_HAS_PARALLEL_TRANSPORT,
                                            RO_HAS_INVERSE_RETRACTION,
                                            RO_HAS_HESSIAN};
    char name[LINE], cells[LINE];
    snprintf(name, sizeof name, "| `%s` |", ro_manifold_name(m));
    char *end = cells;
    for (size_t i = 0; i < LENGTH(columns); i++)
        end = stpcpy(end, ro_manifold_capabilities(m) & columns[i] ? "| yes " : "| no ");
    stpcpy(end, "|\n");
    size_t row = 0;
    while (row < row_count && strstr(rows[row], name) != rows[row])
        row++;
    cr_assert_lt(row, row_count, "%s has no row", label);
    cr_expect_not_null(strstr(rows[row], cells), "%s should end in %s", label, cells);
    seen[row] = true;
}

Test(docs, the_table_of_operations_is_true)
{
    read_rows();
    for_each_manifold(5, 2, has_its_row);
    for (size_t row = 0; row < row_count; row++)
        cr_expect(seen[row], "no manifold has the row %s", rows[row]);
}
