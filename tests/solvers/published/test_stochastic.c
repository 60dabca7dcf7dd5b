/* The stochastic methods, on the batches that the solver drew. */
#include "solvers/published/notation.h"

enum { EPOCHS = 6, BATCHES = 4 };
static const double rounding = 1e-11;

Test(published, each_pass_takes_every_term_once_in_a_new_order)
{
    for (space which = SPHERE; enter_space(which); which++) {
        begin("sgd", "step=0.05 batch=4");
        size_t order[2][TERMS];
        for (size_t epoch = 0; epoch < 2; epoch++) {
            iterate();
            unsigned taken = 0;
            for (size_t k = 0; k < BATCHES; k++)
                memcpy(order[epoch] + 4 * k, next_batch().terms, 4 * sizeof(size_t));
            for (size_t k = 0; k < TERMS; k++)
                taken |= 1U << order[epoch][k];
            cr_assert_eq(taken, (1U << TERMS) - 1);
        }
        cr_assert_arr_neq(order[0], order[1], sizeof *order);
    }
}

/* Bonnabel's method, and Polyak's heavy ball. In epoch k the step is 0.05 / (1 + decay k)^power. */
Test(published, sgd)
{
    static const struct {
        const char *options;
        double momentum, decay, power;
    } cases[] = {{"batch=4 step=0.05", 0, 0, 0},
                 {"batch=4 step=0.05 decay=0.3", 0, 0.3, 1},
                 {"batch=4 step=0.05 schedule=inverse", 0, 1, 1},
                 {"batch=4 step=0.05 schedule=sqrt decay=2", 0, 2, 0.5},
                 {"batch=4 step=0.05 momentum=0.6", 0.6, 0, 0}};
    for (space which = SPHERE; enter_space(which); which++)
        for (size_t i = 0; i < LENGTH(cases); i++) {
            begin("sgd", cases[i].options);
            vec x = start, v = {0};
            for (int epoch = 0; epoch < EPOCHS; epoch++) {
                const vec got = iterate();
                const double step = 0.05 / pow(1 + cases[i].decay * epoch, cases[i].power);
                for (int k = 0; k < BATCHES; k++) {
                    v = plus(times(cases[i].momentum, v), grad_of(next_batch(), x));
                    const vec y = retract(x, times(-step, v));
                    v = transport(x, y, v);
                    x = y;
                }
                assert_near(got, x, rounding, cases[i].options);
            }
        }
}

/* Roy, Harandi, Nock and Hartley's Eq. 2, and their Eq. 4 with its sign mended. */
Test(published, nag)
{
    static const char *const forms[] = {"batch=4 step=0.05 momentum=0.6",
                                        "batch=4 step=0.05 momentum=0.6 form=exp"};
    for (space which = SPHERE; enter_space(which); which++)
        for (int geodesic = 0; geodesic < 2; geodesic++) {
            vec (*const move)(vec, vec) = geodesic ? exponential : retract;
            vec (*const back)(vec, vec) = geodesic ? logarithm : difference;
            begin("nag", forms[geodesic]);
            vec theta = start, m = start;
            for (int epoch = 0; epoch < EPOCHS; epoch++) {
                const vec got = iterate();
                for (int k = 0; k < BATCHES; k++) {
                    const vec next = move(m, times(-0.05, grad_of(next_batch(), m)));
                    m = move(next, times(-0.6, back(next, theta)));
                    theta = next;
                }
                assert_near(got, theta, rounding, forms[geodesic]);
            }
        }
}

/* Bécigneul and Ganea's Figure 1, with Kingma and Ba's correction for the start at 0. */
Test(published, adam)
{
    static const char *const kinds[] = {"batch=4 step=0.05 beta1=0.7 beta2=0.6 amsgrad=no",
                                        "batch=4 step=0.05 beta1=0.7 beta2=0.6"};
    for (space which = SPHERE; enter_space(which); which++)
        for (int amsgrad = 0; amsgrad < 2; amsgrad++) {
            begin("adam", kinds[amsgrad]);
            vec x = start, m = {0};
            double v = 0, v_hat = 0;
            for (int epoch = 0; epoch < EPOCHS; epoch++) {
                const vec got = iterate();
                for (int t = BATCHES * epoch + 1; t <= BATCHES * (epoch + 1); t++) {
                    const vec g = grad_of(next_batch(), x);
                    m = plus(times(0.7, m), times(0.3, g));
                    v = 0.6 * v + 0.4 * inner(x, g, g);
                    v_hat = amsgrad ? fmax(v_hat, v) : v;
                    const double rate = 0.05 * sqrt((1 - pow(0.6, t)) / v_hat) / (1 - pow(0.7, t));
                    const vec y = retract(x, times(-rate, m));
                    m = transport(x, y, m);
                    x = y;
                }
                assert_near(got, x, rounding, kinds[amsgrad]);
            }
        }
}

/* grad_b(x) - T(grad_b(anchor) - estimate), which evaluates one batch twice. */
static vec corrected(vec x, vec anchor, vec estimate)
{
    const batch b = next_batch(), again = next_batch();
    cr_assert_arr_eq(b.terms, again.terms, b.count * sizeof *b.terms);
    return minus(grad_of(b, x), transport(anchor, x, minus(grad_of(b, anchor), estimate)));
}

/* Zhang, Reddi and Sra's Algorithm 1, and Kasai, Sato and Mishra's, whose anchor is the last
 * iterate. At the snapshot itself the corrected gradient is the full one. */
Test(published, svrg_and_srg)
{
    static const char *const names[] = {"svrg", "srg"};
    for (space which = SPHERE; enter_space(which); which++)
        for (int recursive = 0; recursive < 2; recursive++) {
            begin(names[recursive], "batch=4 step=0.05 epoch=1.5");
            vec x = start;
            for (int epoch = 0; epoch < EPOCHS; epoch++) {
                const vec got = iterate();
                vec anchor = x, estimate = grad(x);
                for (int k = 0; k < 6; k++) {
                    const vec g = k == 0 ? estimate : corrected(x, anchor, estimate);
                    if (recursive)
                        anchor = x, estimate = g;
                    x = retract(x, times(-0.05, g));
                }
                assert_near(got, x, rounding, names[recursive]);
            }
        }
}

/* Nesterov's weights (k - 1) / (k + 2), with O'Donoghue and Candès's restart by the gradient. */
Test(published, vrnag)
{
    for (space which = SPHERE; enter_space(which); which++) {
        begin("vrnag", "batch=4 step=0.1 epoch=2 momentum=0.8");
        vec x = start, m = start;
        int k = 0, restarts = 0, capped = 0;
        for (int epoch = 0; epoch < 2 * EPOCHS; epoch++) {
            const vec got = iterate(), snapshot = x;
            for (int j = 0; j < 2 * BATCHES; j++) {
                const bool at_snapshot = j == 0 && k <= 1;
                const vec g = at_snapshot ? grad(x) : corrected(m, snapshot, grad(snapshot));
                const vec y = retract(m, times(-0.1, g)), d = times(-1, difference(y, x));
                const bool uphill = inner(y, transport(m, y, g), d) > 0;
                k = uphill ? 1 : k + 1;
                m = retract(y, times(fmin(0.8, (k - 1.0) / (k + 2)), d));
                x = y;
                restarts += uphill, capped += k > 13;
            }
            assert_near(got, x, rounding, "vrnag");
        }
        cr_assert(restarts > 0 && capped > 0, "%d restarts, %d at the cap", restarts, capped);
    }
}

/* Polyak and Ruppert's average, as a running mean on the manifold, while the iterates go on. */
Test(published, an_adaptive_epoch_ends_at_the_mean_of_its_iterates)
{
    for (space which = SPHERE; enter_space(which); which++) {
        begin("sgd", "batch=4 step=0.05 schedule=adaptive");
        vec x = start, mean = start;
        for (int epoch = 0; epoch < 3; epoch++) {
            const vec got = iterate();
            for (int j = 1; j <= BATCHES; j++) {
                x = retract(x, times(-0.05, grad_of(next_batch(), x)));
                mean = j == 1 ? x : retract(mean, times(1.0 / j, difference(mean, x)));
            }
            assert_near(got, mean, rounding, "the mean");
        }
    }
}

/* Ivgi, Hinder and Carmon's DoG, from a first distance of 1e-3. */
Test(published, the_steppers_own_rate)
{
    for (space which = SPHERE; enter_space(which); which++) {
        ro_stepper *s;
        assert_ok(ro_stepper_create(&s, manifold, "sgd", NULL, RO_RIEMANNIAN));
        vec x = start, got = start;
        double furthest = 1e-3, squares = 0;
        for (int k = 0; k < 30; k++) {
            const vec g = grad(x);
            assert_ok(ro_stepper_step(s, got.e, g.e));
            furthest = fmax(furthest, norm(start, difference(start, x)));
            squares += inner(x, g, g);
            x = retract(x, times(-furthest / sqrt(squares), g));
        }
        assert_near(got, x, 1e-9, "DoG");
        ro_stepper_destroy(s);
    }
}
