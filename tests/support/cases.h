/* The reference cases of tests/cases, whose README.md gives the format. */
#ifndef RO_TESTS_CASES_H
#define RO_TESTS_CASES_H

#include <riemopt/status.h>

enum { CASE_MOST_INPUTS = 8, CASE_MOST_ENTRIES = 100, CASE_WORD = 64 };

typedef struct {
    size_t rows, cols;
    double v[CASE_MOST_ENTRIES];
} case_matrix;

typedef struct {
    char name[CASE_WORD], op[CASE_WORD];
    double tolerance;
    bool refused; /* the right answer is an error */
    size_t count;
    case_matrix inputs[CASE_MOST_INPUTS], want;
} reference_case;

/* Computes a case's answer, in the shape of `want`. */
typedef ro_status case_solver(const reference_case *c, double *got);

/* Expects every case of the file, such as "sphere", to pass. The environment variable
 * RIEMOPT_CASES may name another folder of cases. */
void expect_cases(const char *file, case_solver *solve);

#endif
