/* Rows that hold the sums, means or deviations of the others, known by their values. */
#include "io/formats/table.h"

#include <math.h>
#include <string.h>

/* A row is judged by the chance that a sample matches a statistic as well. For ties and grids, no
 * cell's is under LEAST_CHANCE. A cell that misses, or a rare statistic, multiplies it by MISS. */
static const double DOUBTFUL = 0.05, SURE = 1e-3, CERTAIN = 5e-5;
static const double LEAST_CHANCE = 1e-3, TELLING_CHANCE = 0.25, MISS = 10, SQRT_2_PI = 2.5;

#define AMID_SAMPLES "line %zu sums up others: remove it, skip it by --header or say --summaries no"

enum { SUM, MEAN, DEVIATION, BIASED, VARIANCE, STANDARD_ERROR, LEAST, MOST, COUNT, STATISTICS };

/* The chance that a sample comes as near to a statistic of the other numbers as x does; 0 if x
 * misses it. It must match to its last digit, exactly if it is small and whole, and a sum as nearly
 * as rounded parts allow. The samples' density has Cauchy's tails. */
static double match(const column *c, double x, double unit, bool surveyed, int statistic)
{
    const double n = (double)c->numbers - surveyed, own = surveyed ? x - c->origin : 0;
    const double sum = c->sum - own, scatter = fmax(c->squares - own * own - sum * sum / n, 0);
    const double mean = c->origin + sum / n, s = sqrt(scatter / (n - 1));
    const double biased = sqrt(scatter / n), error = s / sqrt(n);
    const double expected[] = {n * mean, mean, s, biased, s * s, error, c->least, c->most, n};
    const bool exact = unit == 1 && fabs(x) < (statistic == SUM ? 100 : 10);
    const double width = statistic == SUM && !exact ? unit * (1 + sqrt(n)) : unit;
    if (!(fabs(x - expected[statistic]) <= (exact ? 0 : width / 2) + 1e-12 * (fabs(x) + s)))
        return 0;
    const double z = statistic == SUM ? (x - mean) / s : 0;
    const double chance = fmax(width / (SQRT_2_PI * s), LEAST_CHANCE) / (1 + z * z);
    const bool trivial = x == 0 || s == 0 || (n == 2 && x == 3 * c->least); /* as in 10, 20, 30 */
    return !trivial && statistic < LEAST && chance < TELLING_CHANCE ? chance : 1;
}

/* The same for row `r`; or for the surveyed row on a `line`, which is `r`, the first or the
 * largest. It is `complete` if no cell misses. A whole first column may be an index. */
static double compare(const table *t, const column *c, const row *r, size_t line, int statistic,
                      bool *complete)
{
    double chance = 1;
    size_t hits = 0, misses = 0, telling = 0;
    for (size_t j = 0; j < t->width && misses <= 2 * (hits + 1); j++, c++) {
        if (!is_number(r->cells[j].kind) || c->numbers < 2 ||
            (!j && !c->fractional && t->width > 1))
            continue;
        double x = r->cells[j].value;
        if (line && line != r->line)
            x = line == c->most_line ? c->most : line == t->first_line ? c->origin : NAN;
        const double own = match(c, x, pow(10, r->cells[j].last_digit), line, statistic);
        chance *= own > 0 ? own : MISS;
        hits += own > 0;
        telling += own > 0 && own < 1;
        misses += own == 0;
    }
    *complete |= !misses && hits > (statistic >= LEAST);
    return 2 * telling < hits + misses ? 1 : statistic > MEAN ? MISS * chance : chance;
}

/* The least chance over the statistics. A label speaks where few values or running sums cannot. */
static double judge(const table *t, const column *above, size_t rows, const row *r, bool *complete)
{
    const char *label = r->text[0];
    const bool total = text_is_among(label, "total|totals|total:|grand total|subtotal|sum|mean");
    const bool named = total || text_is_among(label, "average");
    *complete = text_is_among(label, "median|médiane|mediana");
    double chance = *complete ? DOUBTFUL / 2 : 1;
    for (int statistic = 0; statistic < STATISTICS && (named || rows > 2); statistic++)
        chance = fmin(chance, compare(t, above, r, 0, statistic, complete));
    return total || (named && *complete) ? chance * CERTAIN / 2 : chance;
}

/* Summaries start at the first row that is one; or above it, where it shows that the samples end,
 * as it may after quartiles. They are in doubt unless each is labelled and known. One that stands
 * over more unknown rows than known ones is a subtotal. */
ro_status drop_summaries(const table *t, const row *last, size_t *count)
{
    column *above = memcpy(t->columns + t->width, t->columns, t->width * sizeof *above);
    const size_t held = *count;
    bool sure = true, found = false;
    for (size_t i = 0; i < held && !found; survey(above, &last[i++], 0, t->width)) {
        double joint = 1;
        size_t unknown = 0;
        bool labelled = true, complete;
        for (size_t k = i; k < held && (labelled || !unknown); k++) {
            const double chance = judge(t, above, t->count + i, &last[k], &complete);
            joint *= complete || chance < CERTAIN ? chance : 1;
            found |= k == i && joint < CERTAIN;
            unknown += !complete;
            labelled &= last[k].texts || !*last[k].text[0];
        }
        if (found && 2 * unknown > held - i + 1)
            return FAIL(RO_IO_ERROR, AMID_SAMPLES, last[i].line);
        if (found || joint < (unknown ? CERTAIN / MISS : labelled ? DOUBTFUL : SURE)) {
            *count = i;
            sure = !unknown && labelled && joint < SURE;
            found |= !unknown;
        }
    }
    if (sure || t->request->summaries == YES)
        return RO_OK;
    return FAIL(RO_IO_ERROR,
                "line %zu and any after it may be summaries: say --summaries yes or no",
                last[*count].line);
}

ro_status check_no_summary(const table *t, const row *r)
{
    const column *top = t->columns;
    for (size_t j = 0; j < t->width; j++)
        top = t->columns[j].most > top->most ? &t->columns[j] : top;
    const size_t lines[] = {r->line, t->first_line, top->most_line};
    const bool possible = t->count > 2 && (r->texts || !*r->text[0]);
    for (const size_t *line = lines; possible && line < lines + 3 && *line; line++)
        for (int statistic = SUM; statistic <= MEAN; statistic++)
            if (compare(t, t->columns, r, *line, statistic, &(bool){0}) <
                CERTAIN / (double)t->count)
                return FAIL(RO_IO_ERROR, AMID_SAMPLES, *line);
    return RO_OK;
}
