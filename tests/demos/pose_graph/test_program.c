#include "config.h"

#include "demos/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

TestSuite(pose_graph, .init = enter_scratch, .fini = leave_scratch);

#define PROGRAM "'" BUILD_DIR "/demos/examples/pose_graph' "
#define PLANAR " 2 0 0 2 0 5\n"                                   /* tau = 2 and kappa = 5 */
#define SPATIAL " 2 0 0 0 0 0 2 0 0 0 0 2 0 0 0 10 0 0 10 0 10\n" /* the same */

/* Of in.g2o as it is, if `graph` is NULL. */
static double cost_of(const char *graph, const char *flags)
{
    char line[1024];
    if (graph)
        put_text("in.g2o", graph);
    snprintf(line, sizeof line, PROGRAM "in.g2o out.g2o %s", flags);
    cr_assert_eq(shell(line), 0, "%s", text_of("err"));
    double cost, seconds;
    cr_assert_eq(sscanf(text_of("out"), "cost %lf\nseconds %lf", &cost, &seconds), 2); // NOLINT
    return cost;
}

static void expect_vertex(const char *start, size_t count, const double *want)
{
    const char *text = strstr(text_of("out.g2o"), start);
    cr_assert(text, "no %s", start);
    char *next = (char *)text + strlen(start);
    for (size_t k = 0; k < count; k++) {
        const double got = strtod(next, &next);
        cr_assert_float_eq(got, want[k], 1e-6 + 1e-6 * fabs(want[k]), "%s, number %zu", start, k);
    }
}

/* Two edges disagree by 0.4 in the angle and by 1 in length, so each is off by half of that. */
static const double disagreement = 2 * (5 * 4 * (1 - 0.98006657784124163) + 2 * 0.25);

Test(pose_graph, splits_a_disagreement_in_the_plane_with_ids_in_any_order)
{
    const double cost =
        cost_of("\xEF\xBB\xBF# typed\r\n\r\n# on a Mac\rEDGE_SE2 -4 70 1 0 0.1" PLANAR
                "\tEDGE_SE2  -4 70 2 0 0.5" PLANAR "EDGE_SE2 9 -4 0 3 0" PLANAR,
                "");
    cr_assert_float_eq(cost, disagreement, 1e-12);
    expect_vertex("VERTEX_SE2 -4 ", 3, (double[]){0, 0, 0});
    expect_vertex("\nVERTEX_SE2 9 ", 3, (double[]){0, -3, 0});
    expect_vertex("\nVERTEX_SE2 70 ", 3, (double[]){1.5, 0, 0.3});
    char *again = strdup(text_of("out.g2o"));
    cr_assert_float_eq(cost_of(again, "--from-vertices --plot path.svg"), cost, 1e-12);
    cr_assert(strstr(text_of("path.svg.gp"), "'after'"));
    free(again);
}

Test(pose_graph, keeps_the_frame_of_the_first_vertex_in_space)
{
    const double cost = cost_of(
        "VERTEX_SE3:QUAT 0 5e6 0 0 0 0 0.7071 0.7071\nEDGE_SE3:QUAT 0 1 1 0 0 0 0 0 1" SPATIAL
        "EDGE_SE3:QUAT 0 1 2 0 0 -0.19866933079506122 0 0 -0.98006657784124163" SPATIAL,
        "");
    cr_assert_float_eq(cost, disagreement, 1e-12);
    const double c = cos(0.1) / sqrt(2), s = sin(0.1) / sqrt(2);
    expect_vertex("VERTEX_SE3:QUAT 1 ", 7, (double[]){5e6, 1.5, 0, s, s, c, c});
}

/* A loop in space that does not close. The least cost is that of its planar twin, turned. */
Test(pose_graph, a_loop_has_one_cost_in_any_plane)
{
    const double planar = cost_of("EDGE_SE2 0 1 1 0 2" PLANAR "EDGE_SE2 1 2 1.2 0.1 2" PLANAR
                                  "EDGE_SE2 2 0 1 0 2" PLANAR,
                                  "");
#define TURN " 0.8414709848078965 0 0 0.54030230586813977" SPATIAL
    const double spatial = cost_of("EDGE_SE3:QUAT 0 1 0 1 0" TURN "EDGE_SE3:QUAT 1 2 0 1.2 0.1" TURN
                                   "EDGE_SE3:QUAT 2 0 0 1 0" TURN,
                                   "");
    cr_assert_gt(planar, 0.2);
    cr_assert_float_eq(spatial, planar, 1e-12);
}

#ifdef HAVE_CHOLMOD
/* From a straight start to an arc of 6 radians, whose angles are known far less well than its
 * lengths. Each step is measured twice, and the two are off by 0.5 and by 0.01 in opposite ways. */
Test(pose_graph, a_long_soft_chain_swings_to_its_minimum_in_a_few_steps)
{
    enum { STEPS = 3000 };
    const double turn = 6.0 / STEPS, chord = sin(3) / sin(turn / 2);
    FILE *file = fopen("in.g2o", "w");
    for (int i = 0; i <= STEPS; i++)
        fprintf(file, "VERTEX_SE2 %d %d 0 0\n", i, 100 * i);
    for (int k = 0; k < 2 * STEPS; k++)
        fprintf(file, "EDGE_SE2 %d %d %g 0 %g" PLANAR, k / 2, k / 2 + 1, 99.5 + k % 2,
                turn + (k % 2 ? 0.01 : -0.01));
    fclose(file);
    const double cost = cost_of(NULL, "--from-vertices --set max_iterations=8");
    cr_assert_float_eq(cost, 2 * STEPS * (5 * 4 * (1 - cos(0.01)) + 2 * 0.25), 1e-8);
    const double end[] = {100 * chord * cos(3 - turn / 2), 100 * chord * sin(3 - turn / 2)};
    cr_assert_eq(shell("grep 'SE2 3000 ' out.g2o >last && mv last out.g2o"), 0);
    expect_vertex("VERTEX_SE2 3000 ", 2, end);
}
#endif

Test(pose_graph, fixed_poses_stay_and_a_loss_drops_a_false_edge)
{
    const char *graph =
        "VERTEX_SE2 0 0 0 0\nVERTEX_SE2 1 1 0 0\nVERTEX_SE2 2 2.2 0 0\nFIX 0 2\n"
        "EDGE_SE2 0 1 1 0 0" PLANAR "EDGE_SE2 1 2 1 0 0" PLANAR "EDGE_SE2 0 1 0 4e7 0" PLANAR;
    cost_of(graph, "--from-vertices --cauchy 1");
    expect_vertex("VERTEX_SE2 1 ", 3, (double[]){1.1, 0, 0});
    expect_vertex("VERTEX_SE2 2 ", 3, (double[]){2.2, 0, 0});
}

/* A ladder, whose rungs are the closures, with errors of a few millimetres in any units. */
static void write_ladder(double information, bool with_false, double roughness)
{
    enum { SIDE = 40 };
    FILE *file = fopen("in.g2o", "w");
    for (int i = 0; i < 2 * SIDE; i++)
        fprintf(file, "VERTEX_SE2 %d %g %d 0\n", i,
                (i < SIDE ? i : 2 * SIDE - 1 - i) + roughness * sin(i * i), i / SIDE);
    for (int k = 0; k < 3 * SIDE - 2; k++) {
        const bool rung = k >= 2 * SIDE - 1, is_false = rung && k % 10 == 4;
        const int i = rung ? k - (2 * SIDE - 1) : k, j = rung ? 2 * SIDE - 1 - i : i + 1;
        const int up = i + j == 2 * SIDE - 1, ahead = up ? 0 : i < SIDE ? 1 : -1;
        if (with_false || !is_false)
            fprintf(file, "EDGE_SE2 %d %d %g %g %g %g 0 0 %g 0 %g\n", i, is_false ? j - 7 : j,
                    ahead + 0.003 * sin(k * k), up + 0.003 * cos(k * k), 0.003 * sin(k * k * k),
                    information, information, information);
    }
    fclose(file);
}

Test(pose_graph, robust_finds_its_scale_and_the_solution_without_the_false_closures)
{
    write_ladder(1, false, 0);
    cost_of(NULL, "");
    const char *line = "VERTEX_SE2 39 ";
    char *next = strstr(text_of("out.g2o"), line) + strlen(line);
    double want[3];
    for (size_t k = 0; k < 3; k++)
        want[k] = strtod(next, &next);
    for (int i = 0; i < 4; i++) {
        write_ladder(i % 2 ? 1e8 : 1e-2, true, i < 2 ? 0.003 : 0.3);
        cost_of(NULL, "--robust");
        cr_assert(strstr(text_of("out"), "outliers 4\n"), "%s", text_of("out"));
        expect_vertex(line, 3, want);
    }
}

Test(pose_graph, bad_files_are_named_and_nothing_is_written)
{
    const char *cases[][2] = {
        {"", "no edges"},
        {"EDGE_SE2 0 1 1 0 0" PLANAR "EDGE_SE2 1 2 1 0\n",
         "line 2: EDGE_SE2 takes 11 numbers, and has 4"},
        {"EDGE_SE2 0 1 1,5 0 0" PLANAR, "line 1: \"1,5\" is not a finite number"},
        {"EDGE_SE2 0 1.5 1 0 0" PLANAR, "\"1.5\" is not the id"},
        {"EDGE_SE2 0 1 1 0 0 1 2 0 1 0 1\n", "translation is not positive definite"},
        {"VERTEX_SE3:QUAT 0 0 0 0 0 0 0 0\n", "the quaternion has length 0"},
        {"VERTEX_XY 0 1 1\n", "\"VERTEX_XY\" is none of"},
        {"VERTEX_SE2 0 0 0 0\nEDGE_SE3:QUAT 0 1 0 0 0 0 0 0 1" SPATIAL,
         "follows poses in 2 dimensions"},
        {"VERTEX_SE2 0 0 0 0\nVERTEX_SE2 0 1 0 0\nEDGE_SE2 0 1 1 0 0" PLANAR,
         "pose 0 has two vertices"},
        {"EDGE_SE2 0 1 1 0 0" PLANAR "FIX 8\n", "FIX names pose 8"},
        {"EDGE_SE2 0 1 1 0 0" PLANAR "EDGE_SE2 5 6 1 0 0" PLANAR,
         "2 pieces, and no edges lead from pose 0 to pose 5"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_text("in.g2o", cases[i][0]);
        expect_exit(PROGRAM "in.g2o out.g2o", 1, cases[i][1]);
        cr_assert_neq(shell("test -e out.g2o"), 0);
    }
    expect_exit(PROGRAM "in.g2o", 2, "give two files");
}
