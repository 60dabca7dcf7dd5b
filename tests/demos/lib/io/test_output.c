#include "demos/support.h"
#include "io/plot.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(output, .init = enter_scratch, .fini = leave_scratch);

Test(output, a_full_disk_leaves_the_earlier_file)
{
    static const double values[1000];
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    for (const char **path = (const char *[]){"a.npy", "a.mat", "a.csv", NULL}; *path; path++) {
        put_text(*path, "earlier");
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
        const ro_status status = array_write(*path, "x", 1, (size_t[]){1000}, values);
        setrlimit(RLIMIT_FSIZE, &usual);
        cr_expect_eq(status, RO_IO_ERROR);
        cr_expect_str_eq(text_of(*path), "earlier");
    }
    shell("ls -A");
    cr_expect_str_eq(text_of("out"), "a.csv\na.mat\na.npy\nerr\nout\n");
}

Test(output, a_link_and_the_permissions_survive)
{
    cr_assert_eq(shell("echo 0 > a.csv && chmod 600 a.csv && ln -s a.csv link.csv"), 0);
    cr_assert_eq(array_write("link.csv", "x", 1, (size_t[]){1}, (double[]){7}), RO_OK);
    cr_expect_str_eq(text_of("a.csv"), "7\n");
    cr_expect_eq(shell("test -L link.csv && ls -l a.csv | grep -q '^-rw-------'"), 0);
    cr_expect_eq(output_check_distinct("link.csv", "a.csv"), RO_BAD_OPTION);
}

Test(output, the_check_finds_bad_places_and_leaves_nothing)
{
    cr_expect_eq(output_check("absent/a.csv"), RO_IO_ERROR);
    cr_expect_eq(output_check("."), RO_IO_ERROR);
    cr_expect_eq(output_check("a.csv"), RO_OK);
    shell("ls -A");
    cr_expect_str_eq(text_of("out"), "err\nout\n");
}

#ifdef O_TMPFILE
Test(output, a_killed_run_leaves_nothing)
{
    const int probe = open(".", O_WRONLY | O_TMPFILE, 0600);
    if (probe < 0 || close(probe) != 0)
        cr_skip_test("this file system has no unnamed files");
    const pid_t child = fork();
    output o;
    if (child == 0 && (output_open(&o, "a.csv") != RO_OK || raise(SIGKILL) != 0))
        _exit(1);
    int outcome;
    cr_assert(waitpid(child, &outcome, 0) == child && WIFSIGNALED(outcome));
    shell("ls -A");
    cr_expect_str_eq(text_of("out"), "err\nout\n");
}
#endif

Test(output, names_stay_text_in_tables)
{
    const text_list rows = {4, .items = (char *[]){"=SUM(A1)", "-1", "a\tb\nc", "\"x\", y"}};
    const write_request names = {&rows, .columns = &(text_list){1, .items = (char *[]){"@z"}}};
    const array a = {1, {4}, .values = (double[]){1, 2, 3, 4}};
    cr_assert(array_save("a.csv", "x", &a, &names) == RO_OK &&
              array_save("a.tsv", "x", &a, &names) == RO_OK);
    cr_expect_str_eq(text_of("a.csv"),
                     ",'@z\n'=SUM(A1),1\n-1,2\n\"a\tb\nc\",3\n\"\"\"x\"\", y\",4\n");
    cr_expect_str_eq(text_of("a.tsv"),
                     "\t'@z\n'=SUM(A1)\t1\n-1\t2\na\\tb\\nc\t3\n\"\"\"x\"\", y\"\t4\n");
}

static ro_status draw_line(const char *picture, const char *title)
{
    plot p;
    TRY(plot_open(&p, picture, 300, 200));
    fputs("1 1\n2 3\n", p.data.file);
    fputs("set title ", p.script.file);
    plot_quote(p.script.file, title);
    fputs("\nset xtics (", p.script.file);
    plot_quote_tic(p.script.file, "5% off");
    fputs(" 1.5)\nplot data with lines\n", p.script.file);
    return plot_close(&p);
}

Test(output, names_stay_text_in_gnuplot)
{
    if (shell("command -v gnuplot") != 0)
        cr_skip_test("gnuplot is not installed");
    const char *name = "|a_b 'c' \"1\" `touch ran` @d #e \\1.svg";
    cr_assert_eq(draw_line(name, name), RO_OK, "%s", ro_last_error());
    cr_expect(strstr(text_of(name), name) && strstr(text_of(name), ">5% off<"));
    cr_expect_neq(access("ran", F_OK), 0);
    cr_assert_eq(shell("rm ./*.svg && gnuplot ./*.gp"), 0);
    cr_expect(strstr(text_of(name), name), "the script draws the picture again");
}

Test(output, a_missing_gnuplot_costs_only_the_picture)
{
    setenv("PATH", "/nonexistent", 1);
    cr_expect_eq(draw_line("a.png", "title"), RO_OK);
    cr_expect_neq(access("a.png", F_OK), 0);
    cr_expect_str_eq(text_of("a.png.dat"), "1 1\n2 3\n");
    cr_expect(strstr(text_of("a.png.gp"), "plot data"));
}
