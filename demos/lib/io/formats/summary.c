/* Rows that hold the sums, means or deviations of the others, known by their values. */
#include "io/formats/columns.h"

#include <math.h>
#include <string.h>

/* Bounds on the chance that a sample matches as well by accident. */
static const double SURE = 1e-3, DOUBTFUL = 0.05, TELLING_CELL = 0.25;
static const double SQRT_2_PI = 2.5, NAMED_TOLERANCE = 5e-3;

enum {
    SUM,
    MEAN,
    DEVIATION,
    POPULATION_DEVIATION,
    VARIANCE,
    STANDARD_ERROR,
    LEAST,
    MOST,
    COUNT,
    STATISTICS
};

static void describe(const column *c, double s[STATISTICS])
{
    const double n = (double)c->numbers, scatter = fmax(c->squares - c->sum * c->sum / n, 0);
    const double deviation = sqrt(scatter / (n - 1)), sum = c->sum + n * c->origin;
    memcpy(s,
           (double[]){sum, sum / n, deviation, sqrt(scatter / n), scatter / (n - 1),
                      deviation / sqrt(n), c->least, c->most, n},
           STATISTICS * sizeof *s);
}

/* How a row matches one statistic. */
typedef struct {
    size_t cells, matched, telling;
    double chance;
} match;

/* A number matches to its last digit; a small whole one must be exact. The parts of a sum were
 * rounded too. The first column may be an index, and is not held against the row. */
static match compare(const survey *v, const row *r, int statistic, bool named)
{
    match m = {.chance = 1};
    for (size_t j = 0; j < v->layout->width; j++) {
        const column *c = &v->columns[j];
        const cell x = r->cells[j];
        if (!is_number(x.kind) || c->numbers < 2)
            continue;
        double s[STATISTICS];
        describe(c, s);
        const double unit = pow(10, x.last_digit), size = fabs(x.value);
        const bool exact = x.last_digit == 0 && size < (statistic == SUM ? 100 : 10);
        const double rounding = exact ? 0 : unit / 2 * (statistic == SUM ? 1 + sqrt(s[COUNT]) : 1);
        const bool equal = named ? fmin(fabs(x.value - s[SUM]), fabs(x.value - s[MEAN])) <=
                                       NAMED_TOLERANCE * size + rounding
                                 : fabs(x.value - s[statistic]) <= rounding + 1e-12 * size;
        m.cells += equal || j > 0 || c->fractional || v->layout->width == 1;
        m.matched += equal;
        double chance = fmin(fmax(unit, 2 * rounding) / (SQRT_2_PI * s[DEVIATION]), 1);
        chance *= statistic == SUM && (x.value > c->most || x.value < c->least) ? 0.1 : 1;
        if (equal && size > 0 && statistic < LEAST && chance < TELLING_CELL) {
            m.telling++;
            m.chance *= chance;
        }
    }
    return m;
}

static bool has_label(const row *r, const char *words)
{
    for (size_t j = 0; j < r->count; j++)
        if (r->cells[j].kind == CELL_TEXT && text_is_among(row_text(r, j), words))
            return true;
    return false;
}

answer are_summaries(const survey *v, size_t count, const row *const *rows)
{
    bool all = true, labelled = true, doubtful = false;
    double chance = 1;
    for (size_t i = 0; i < count; i++) {
        const row *r = rows[i];
        const bool named = has_label(r, "total|totals|total:|grand total|sum|mean|average");
        double least = INFINITY;
        for (int statistic = 0; statistic < STATISTICS; statistic++) {
            const match m = compare(v, r, statistic, false),
                        loose = named ? compare(v, r, SUM, true) : m;
            if (named && loose.cells && loose.matched == loose.cells)
                least = 0;
            else if (m.cells > (statistic >= LEAST) && m.matched == m.cells && v->rows >= 3)
                least = fmin(least, m.chance);
            doubtful |=
                all && 2 * m.telling >= m.cells && m.chance < SURE * DOUBTFUL && v->rows >= 3;
        }
        doubtful |= count == 1 && has_label(r, "total|grand total");
        least =
            has_label(r, "median|médiane|mediana") ? 1 : least; /* which no running sum can check */
        all &= isfinite(least);
        chance *= isfinite(least) ? least : 1;
        labelled &= r->texts > 0 || r->cells[0].kind == CELL_EMPTY;
    }
    if (all && labelled && chance < SURE)
        return YES;
    if (!doubtful && !(all && chance < (labelled ? DOUBTFUL : SURE)))
        return NO;
    ro_fail(RO_IO_ERROR,
            "line %zu and any after it may sum up the others: say --summaries yes to leave them "
            "out, or --summaries no",
            rows[0]->line);
    return UNSAID;
}

/* A row of sums has the largest number of each column, which is half of the column's sum. A first
 * row of means leaves the means as they are. */
ro_status check_no_total(const survey *v)
{
    const size_t line = v->columns[v->picked[v->picked_count - 1]].most_line;
    size_t halves = 0, means = 0;
    for (size_t k = 0; k < v->picked_count && v->layout->named_rows; k++) {
        const column *c = &v->columns[v->picked[k]];
        double s[STATISTICS];
        describe(c, s);
        const double squares = (s[COUNT] - 1) * s[VARIANCE] + s[SUM] * s[MEAN];
        halves += c->most_line == line && c->numbers > 3 && squares < 1.9 * c->most * c->most &&
                  fabs(2 * c->most - s[SUM]) <= SURE * c->most;
        means += c->numbers > 3 && fabs(c->origin - s[MEAN]) < 10 * SURE * s[DEVIATION];
    }
    if (means > 1 && means == v->picked_count)
        return FAIL(RO_IO_ERROR,
                    "line %zu holds the means of the others: say --header %zu to leave it out, or "
                    "--summaries no",
                    v->layout->first_line, v->layout->first_line);
    if (halves < 2 || 2 * halves < v->picked_count)
        return RO_OK;
    return FAIL(
        RO_IO_ERROR,
        "line %zu holds the sums of the others: remove it, or say --summaries no if it is a sample",
        line);
}
