#include "compare/job.h"

#include "cli/parallel.h"
#include "io/plot.h"
#include "io/reading_flags.h"

#include <string.h>

static ro_status parse_command_line(job *j, command c, int argc, char **argv)
{
    const flag shared[] = {
        {"solver", "A,B,...",
         "the solver (default auto), or several to compare from one random start; the best result "
         "is kept",
         .text = &j->solvers},
        {"set", "KEY=VALUE",
         "a key below, for the problem or for each solver that takes it; nag.step=0.1 is for one "
         "solver. May be repeated",
         .list = &j->settings},
        {"plot", "PICTURE",
         "draw the gap from a random start against passes and seconds, as .png, .svg or .pdf, and "
         "keep the gnuplot script PICTURE.gp and the trace PICTURE.dat",
         .text = &j->plot},
        {0}};
    flag all[MAX_FLAGS + 1];
    c.flags = join_flags(c.flags, shared, all);
    operands rest;
    TRY(parse_with_reading_flags(c, argc, argv, &j->request, &rest));
    if (rest.count > 1 && !j->many_inputs)
        return FAIL(RO_BAD_OPTION, "there is one input, so '%s' is one too many", rest.items[1]);
    j->inputs = rest;
    j->input = rest.count ? rest.items[0] : NULL;
    return RO_OK;
}

static ro_status check_files(const job_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *path = *files[i].path;
        if (!path || files[i].use == FILE_READ)
            continue;
        TRY(files[i].use == FILE_ARRAY ? array_check_output(path) : plot_check(path));
        for (size_t k = 0; k < count; k++) {
            const char *other = *files[k].path;
            if (files[k].use == FILE_READ)
                TRY(output_check_distinct(path, other));
            else if (k != i && other && strcmp(path, other) == 0)
                return FAIL(RO_BAD_OPTION, "%s is named for two outputs", path);
        }
    }
    return RO_OK;
}

ro_status job_parse(job *j, const command *c, const ro_option *problem_table, const job_file *files,
                    int argc, char **argv)
{
    threads_start(0);
    j->solvers = "auto";
    TRY(parse_command_line(j, *c, argc, argv));
    TRY(ranks_begin(&j->request));
    if (j->request.shards > 1 && j->input && strcmp(j->input, "-") == 0)
        return FAIL(RO_BAD_OPTION, "only one rank has the standard input: name a file");
    TRY(make_plan(j->solvers, &j->settings, problem_table, j->input, j->plot, &j->plan));
    j->files[0] = (job_file){&j->input, FILE_READ};
    j->files[1] = (job_file){&j->out, FILE_ARRAY};
    j->files[2] = (job_file){&j->plot, FILE_PICTURE};
    for (j->file_count = 3; files->path && j->file_count < MOST_FILES; files++)
        j->files[j->file_count++] = *files;
    TRY(is_first_rank() ? check_files(j->files, j->file_count) : RO_OK);
    for (const job_file *f = j->files; f < j->files + j->file_count; f++)
        TRY(f->use == FILE_READ ? ranks_compare_input(*f->path) : RO_OK);
    for (size_t i = 1; i < j->inputs.count; i++)
        TRY(ranks_compare_input(j->inputs.items[i]));
    return ranks_meet();
}

const char *job_input_name(const job *j)
{
    return j->input ? input_name(j->input) : "the built-in example";
}

const char *job_short_name(const job *j)
{
    const char *name = job_input_name(j);
    return *path_name(name) ? path_name(name) : name;
}

ro_status job_check_inputs(const job *j, const text_list *paths)
{
    for (const job_file *f = j->files; f < j->files + j->file_count; f++)
        for (size_t i = 0; f->use != FILE_READ && *f->path && i < paths->count; i++)
            TRY(output_check_distinct(*f->path, paths->items[i]));
    return RO_OK;
}

ro_status join_shards(array *a)
{
    if (!ranks_cluster())
        return RO_OK;
    const size_t own = array_size(a), before = a->first * array_sample_size(a);
    a->shape[0] = a->total;
    a->first = 0;
    TRY(array_allocate(a));
    memmove(a->values + before, a->values, own * sizeof *a->values);
    memset(a->values, 0, before * sizeof *a->values);
    memset(a->values + before + own, 0, (array_size(a) - before - own) * sizeof *a->values);
    return ranks_sum(array_size(a), a->values);
}

ro_status save_shards(const char *path, const char *name, array *a, const write_request *request)
{
    if (!path)
        return RO_OK;
    TRY(join_shards(a));
    return is_first_rank() ? array_save(path, name, a, request) : RO_OK;
}

ro_status job_finish(const job *j, const run_set *set, const char *what)
{
    if (j->plot) {
        char title[2 * PATH_MAX];
        snprintf(title, sizeof title, "%s: %s", what, job_short_name(j));
        TRY(plot_runs(set, title, j->plot));
    }
    return runs_verdict(set);
}
