/* riemopt-solve, run as a user runs it, on problems with answers in closed form. */
#include "demos/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

TestSuite(solve_program, .init = enter_scratch, .fini = leave_scratch);

static void run(const char *line)
{
    cr_assert_eq(shell(line), 0, "%s: %s", line, text_of("err"));
}

static double greatest_value(void)
{
    const char *words = "the greatest value found is ", *at = strstr(text_of("out"), words);
    cr_assert(at, "%s", text_of("out"));
    return strtod(at + strlen(words), NULL);
}

/* Its eigenvalues are 1, 3 and 7. */
static const char matrix[] = "2,1,0\n1,2,0\n0,0,7\n";

Test(solve_program, finds_eigenvalues_of_dense_and_sparse_files)
{
    put_text("a.csv", matrix);
    put_text("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n3 3 4\n"
                      "1 1 2\n2 1 1\n2 2 2\n3 3 7\n");
    run("riemopt-solve --maximize 'trace(X.T @ A @ X)' --var X=stiefel:3,2,retraction=polar "
        "--data A=a.csv --out X=x.npy --check slopes");
    cr_assert_float_eq(greatest_value(), 10, 1e-10);
    cr_assert(strstr(text_of("out"), "the gradient passes"));
    cr_assert(strstr(text_of("slopes-hessian.gp"), "plot"));
    run("riemopt-solve --maximize 'x @ A @ x' --var x=sphere:3 --data A=a.mtx --solver cg,lbfgs");
    cr_assert_float_eq(greatest_value(), 7, 1e-10);
    run("riemopt-solve --maximize 'sum(A * (Y @ Y.T))' --var Y=spectrahedron:3,1 --data A=a.mtx");
    cr_assert_float_eq(greatest_value(), 7, 1e-10);
    run("riemopt-solve --maximize 'sum(X**2)' --var X=generalized_stiefel:3,1,B --data B=a.csv");
    cr_assert_float_eq(greatest_value(), 1, 1e-10);
}

Test(solve_program, takes_columns_numbers_and_several_unknowns)
{
    put_text("t.csv", "time,height\n0,1\n1,3\n2,5\n3,7\n");
    run("riemopt-solve --least-squares 'a * t + scale * b - y' --var a=euclidean:1 --var "
        "b=positive:1 --data t=t.csv:time --data y=t.csv:2 --data scale=0.25 --out a=a.npy --out "
        "b=b.npy");
    expect_array("a.npy", NULL, "1", (double[]){2}, 1e-8);
    expect_array("b.npy", NULL, "1", (double[]){4}, 1e-8);
}

Test(solve_program, keeps_constraints_and_starts_where_told)
{
    put_text("c.csv", "3\n-1\n4\n");
    run("riemopt-solve --maximize 'c @ x' --var x=sphere:3 --data c=c.csv --constraint 'x >= 0' "
        "--out x.npy");
    expect_array("x.npy", NULL, "3", (double[]){0.6, 0, 0.8}, 1e-6);
    put_text("start.csv", "-0.707,0.707\n");
    run("riemopt-solve --maximize 'x[0]**2' --var x=sphere:2 --start x=start.csv --out x=x.npy");
    expect_array("x.npy", NULL, "2", (double[]){-1, 0}, 1e-7);
}

Test(solve_program, gathers_from_powers_and_writes_their_parts)
{
    put_text("edges.csv", "1,2,1,0\n2,3,0,2\n");
    run("riemopt-solve --minimize 'sum((P.t[j] - P.t[i] - d)**2) + sum(P.t[0]**2) - "
        "sum(trace(P.R))' --var P=rigid-motions:2^3 --indices i=edges.csv:1 --indices "
        "j=edges.csv:2 --first-index 1 --data d=edges.csv:3-4 --out P.t=t.npy");
    expect_array("t.npy", NULL, "3 x 2", (double[]){0, 0, 1, 0, 1, 2}, 1e-7);
}

Test(solve_program, runs_its_example_with_stochastic_solvers)
{
    run("riemopt-solve --solver svrg,auto --out x.npy --plot gap.svg");
    array x;
    cr_assert_eq(array_read("x.npy", NULL, &x), RO_OK);
    double fourth_powers = 0; /* of the mixing turn's entries, in any order and sign */
    for (size_t k = 0; k < 9; k++)
        fourth_powers += pow(x.values[k], 4);
    cr_assert_float_eq(fourth_powers, 1.3691, 0.02);
    cr_assert(strstr(text_of("gap.svg.gp"), "cosh"));
    array_free(&x);
}

Test(solve_program, names_each_mistake)
{
    put_text("a.csv", matrix);
#define ON_SPHERE "riemopt-solve --minimize 'x @ A @ x' --data A=a.csv "
    expect_exit(ON_SPHERE "--var x=sphere:4", 1, "column 3: `x @ A`: a vector of 4 by 3 × 3");
    expect_exit(ON_SPHERE "--var x=sfere:3", 2, "no manifold is named 'sfere'");
    expect_exit(ON_SPHERE "--var x=sphere:3,2", 2, "the form is sphere:N");
    expect_exit(ON_SPHERE "--var x=sphere:-3", 2, "not a size");
    expect_exit(ON_SPHERE "--var A=sphere:3", 2, "A is given twice");
    expect_exit(ON_SPHERE, 2, "--var must name an unknown");
    expect_exit(ON_SPHERE "--var x=sphere:3 --out y=y.npy", 2, "no --var is named y");
    expect_exit(ON_SPHERE "--var x=sphere:3 --start x=a.csv", 1, "the shape 3 x 3");
    expect_exit(ON_SPHERE "--var x=sphere:3 --start x=a.csv:1", 1, "--start: x:");
    expect_exit(ON_SPHERE "--var x=sphere:3 --indices i=a.csv", 1, "one row or one column");
#define ON_PLANES "riemopt-solve --data A=a.csv --var X=grassmann:3,2 --minimize "
    expect_exit(ON_PLANES "'sum((X - A[:, :2]) ** 2)'", 3, "columns are mixed");
    cr_assert_eq(shell(ON_PLANES "'trace(X.T @ A @ X)'"), 0);
    cr_assert_neq(shell(ON_SPHERE "--var x=sphere:3 --out x=a.csv"), 0);
    cr_assert_str_eq(text_of("a.csv"), matrix);
}
