#include "support/cases.h"

#include "linalg/vector.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

static bool read_word(FILE *file, char word[CASE_WORD])
{
    return fscanf(file, "%63s", word) == 1;
}

static double read_number(FILE *file)
{
    char word[CASE_WORD], *end;
    cr_assert(read_word(file, word));
    const double number = strtod(word, &end);
    cr_assert(*end == '\0', "\"%s\" is not a number", word);
    return number;
}

static void read_matrix(FILE *file, reference_case *c)
{
    char label[CASE_WORD];
    cr_assert(read_word(file, label) && c->count < CASE_MOST_INPUTS);
    case_matrix *A = strcmp(label, "want") == 0 ? &c->want : &c->inputs[c->count++];
    A->rows = (size_t)read_number(file);
    A->cols = (size_t)read_number(file);
    cr_assert(A->rows * A->cols <= CASE_MOST_ENTRIES);
    for (size_t i = 0; i < A->rows * A->cols; i++)
        A->v[i] = read_number(file);
}

static bool read_case(FILE *file, reference_case *c)
{
    char word[CASE_WORD];
    *c = (reference_case){0};
    while (read_word(file, word)) {
        if (strcmp(word, "end") == 0)
            return true;
        if (strcmp(word, "matrix") == 0)
            read_matrix(file, c);
        else if (strcmp(word, "tol") == 0)
            c->tolerance = read_number(file);
        else if (strcmp(word, "expect") == 0)
            c->refused = read_word(file, word) && strcmp(word, "error") == 0;
        else
            cr_assert(read_word(file, strcmp(word, "op") == 0 ? c->op : c->name));
    }
    return false;
}

static void expect_case(const reference_case *c, case_solver *solve)
{
    double got[CASE_MOST_ENTRIES] = {0};
    const ro_status status = solve(c, got);
    cr_expect((status != RO_OK) == c->refused, "%s: %s", c->name,
              status == RO_OK ? "accepted" : ro_last_error());
    if (status != RO_OK || c->refused)
        return;
    const size_t size = c->want.rows * c->want.cols;
    const double scale = ro_vec_norm(size, c->want.v);
    ro_vec_add(size, 1, got, -1, c->want.v, got);
    const double error = ro_vec_norm(size, got) / (scale > 0 ? scale : 1);
    cr_expect(error <= c->tolerance, "%s: the error is %g, over %g", c->name, error, c->tolerance);
}

void expect_cases(const char *file, case_solver *solve)
{
    const char *folder = getenv("RIEMOPT_CASES");
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.txt", folder ? folder : SOURCE_DIR "/tests/cases", file);
    FILE *stream = fopen(path, "r");
    cr_assert_not_null(stream, "cannot open %s", path);
    size_t count = 0;
    for (reference_case c; read_case(stream, &c); count++)
        expect_case(&c, solve);
    fclose(stream);
    cr_expect_geq(count, 12, "%s is cut short", path);
}
