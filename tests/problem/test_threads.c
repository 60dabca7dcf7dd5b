/* Reentrant callbacks. */
#include "solvers/every_solver.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static fixture *reentrant_pca(size_t terms)
{
    fixture *f = small_pca(terms, 12, 3, 1);
    ro_problem_destroy(f->problem);
    assert_ok(ro_problem_create(&f->problem, f->manifold, terms, pca_cost, f, RO_REENTRANT));
    return f;
}

Test(threads, the_same_bits_on_any_number)
{
    static const char *const names[] = {"lbfgs", "trust-regions", "svrg batch=700"};
    fixture *f = reentrant_pca(3001);
    for (size_t i = 0; i < LENGTH(names); i++) {
        double *first = NULL;
        for (int threads = 1; threads <= 3; threads++) {
            char options[64];
            snprintf(options, sizeof options, "solver=%s threads=%d max_iterations=3", names[i],
                     threads);
            double *x = copy_of(36, f->x);
            cr_assert_eq(ro_solve(f->problem, NULL, options, x, NULL), RO_NOT_CONVERGED);
            first = first ? first : x;
            cr_assert_eq(relative_error(36, x, first), 0, "%s", options);
        }
    }
    solve(f, "auto", "threads=1");
    cr_assert_leq(gap(f), 1e-12);
    release(f);
}

typedef struct {
    pthread_t caller;
    atomic_int calls, elsewhere;
    size_t bad_term;
} witness;

static int slow_terms(const ro_batch *b, double *cost, double *grad, void *data)
{
    witness *w = data;
    w->calls++;
    w->elsewhere += !pthread_equal(pthread_self(), w->caller);
    for (size_t k = 0; k < b->count; k++) {
        const size_t i = ro_batch_index(b, k);
        if (i >= w->bad_term)
            return -(int)ro_fail(RO_IO_ERROR, "term %zu is lost", i);
        usleep(2000);
        *cost += pow(*b->x - (double)i, 2);
        if (grad)
            *grad += 2 * (*b->x - (double)i);
    }
    return 0;
}

static ro_status solve_slow(witness *w, unsigned flags, size_t grain, double *x)
{
    fixture f = {0};
    *w = (witness){.caller = pthread_self(), .bad_term = w->bad_term};
    assert_ok(ro_euclidean_create(&f.manifold, 1, NULL));
    assert_ok(ro_problem_create(&f.problem, f.manifold, 8, slow_terms, w, flags));
    assert_ok(ro_problem_set_grain(f.problem, grain));
    *x = 0;
    const ro_status status = ro_solve(f.problem, "cg", "threads=2", x, NULL);
    release(&f);
    return status;
}

Test(threads, only_for_a_reentrant_callback_with_enough_terms)
{
    witness w = {.bad_term = 8};
    double x;
    assert_ok(solve_slow(&w, 0, 1, &x));
    const int whole_calls = w.calls;
    cr_assert_eq(w.elsewhere, 0);
    assert_ok(solve_slow(&w, RO_REENTRANT, 0, &x));
    cr_assert(w.elsewhere == 0 && w.calls == whole_calls);
    assert_ok(solve_slow(&w, RO_REENTRANT, 1, &x));
    cr_assert_float_eq(x, 3.5, 1e-9);
#ifdef _OPENMP
    cr_assert_gt(w.elsewhere, 0);
#endif
}

Test(threads, the_first_failure_is_reported_with_its_message)
{
    witness w = {.bad_term = 5};
    double x;
    assert_refused(solve_slow(&w, RO_REENTRANT, 1, &x), RO_CANCELLED, "term 5 is lost");
}
