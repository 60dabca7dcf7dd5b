#include "io/plot.h"

#include "io/paths.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT: glibc declares it, and POSIX does not */

enum { NOT_FOUND = 127 }; /* the shell's status for a missing command */

static const struct terminal {
    const char *ending, *name, *font;
    double pixels_per_unit;
} TERMINALS[] = {{".png", "pngcairo", "sans,11", 1},
                 {".svg", "svg background 'white'", "sans-serif,14", 1},
                 {".pdf", "pdfcairo", "sans,14", 100}};

/* The first seven are Okabe and Ito's, which colour-blind readers can tell apart. */
static const char *const COLOURS[PLOT_COLOURS] = {"E69F00", "56B4E9", "009E73", "D55E00", "0072B2",
                                                  "CC79A7", "000000", "999999", "882255", "999933",
                                                  "332288", "44AA99", "AA4499", "661100"};

static ro_status find_terminal(const char *picture, const struct terminal **t)
{
    for (*t = TERMINALS; *t < TERMINALS + sizeof TERMINALS / sizeof *TERMINALS; ++*t)
        if (path_ends_with(picture, (*t)->ending))
            return RO_OK;
    return FAIL(RO_BAD_OPTION, "%s: a picture's name must end in .png, .svg or .pdf", picture);
}

ro_status plot_check(const char *picture)
{
    const struct terminal *t;
    TRY(find_terminal(picture, &t));
    TRY(output_check(picture));
    char path[PATH_MAX];
    TRY(path_format(path, "%s.gp", picture));
    TRY(output_check(path));
    TRY(path_format(path, "%s.dat", picture));
    return output_check(path);
}

/* gnuplot runs what stands in backticks, even inside double quotes, but not their octal codes. */
static void write_escaped(FILE *script, const char *text, bool format)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < ' ' || strchr("\"'`\\@#", *c))
            fprintf(script, "\\%04o", *c);
        else if (format && *c == '%')
            fputs("%%", script);
        else
            fputc(*c, script);
}

void plot_quote(FILE *script, const char *text)
{
    fputc('"', script);
    write_escaped(script, text, false);
    fputc('"', script);
}

void plot_quote_tic(FILE *script, const char *text)
{
    fputc('"', script);
    write_escaped(script, text, true);
    fputc('"', script);
}

static void write_preamble(FILE *script, const char *picture, const struct terminal *t, int width,
                           int height)
{
    /* "./" keeps a name that starts with < or | from being taken for a command. */
    fputs("# Run gnuplot on this file, in its folder, to draw the picture again.\npicture = \"./",
          script);
    write_escaped(script, path_name(picture), false);
    fprintf(script,
            "\"\ndata = picture . \".dat\"\n"
            "set encoding utf8\n"
            "set terminal %s size %g,%g font '%s' noenhanced\n"
            "if (!exists(\"piped\")) { set output picture }\n"
            "set border 3 linecolor '#555555'\n"
            "set tics nomirror out scale 0.6 textcolor '#333333'\n"
            "set grid linetype 1 linewidth 1 linecolor '#e6e6e6'\n",
            t->name, width / t->pixels_per_unit, height / t->pixels_per_unit, t->font);
    for (size_t i = 0; i < PLOT_COLOURS; i++)
        fprintf(script, "set linetype %zu linecolor '#%s' linewidth 2\n", i + 1, COLOURS[i]);
    fputc('\n', script);
}

ro_status plot_open(plot *p, const char *picture, int width, int height)
{
    const struct terminal *t;
    TRY(find_terminal(picture, &t));
    char script[PATH_MAX], data[PATH_MAX];
    TRY(path_format(script, "%s.gp", picture));
    TRY(path_format(data, "%s.dat", picture));
    TRY(output_open(&p->script, script));
    const ro_status status = output_open(&p->data, data);
    if (status != RO_OK)
        return output_close(&p->script, status);
    p->picture = picture;
    write_preamble(p->script.file, picture, t, width, height);
    return RO_OK;
}

/* Starts gnuplot in the picture's folder, with its output on the pipe. The names are arguments of
 * a fixed command, so the shell never parses them. Returns 0 or an error number. */
static int start_gnuplot(const char *picture, const int pipe_ends[2], pid_t *child)
{
    const char *name = path_name(picture);
    char folder[PATH_MAX], script[PATH_MAX];
    if (path_format(folder, "%s%.*s.", *picture == '/' ? "" : "./", (int)(name - picture),
                    picture) != RO_OK ||
        path_format(script, "./%s.gp", name) != RO_OK)
        return ENAMETOOLONG;
    char command[] = "command -v gnuplot >/dev/null || exit 127; "
                     "cd -P \"$1\" && exec gnuplot --default-settings -e 'piped = 1' \"$2\"";
    char *const arguments[] = {"sh", "-c", command, "sh", folder, script, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
    if (!error)
        error = posix_spawn_file_actions_addclose(&actions, pipe_ends[0]);
    if (!error)
        error = posix_spawn(child, "/bin/sh", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* The picture passes through us, because gnuplot does not notice a full disk. */
static ro_status draw(const char *picture, FILE *file)
{
    int ends[2];
    if (pipe(ends) != 0)
        return FAIL_SYSTEM(picture);
    pid_t child;
    const int error = start_gnuplot(picture, ends, &child);
    close(ends[1]);
    char block[BUFSIZ];
    for (ssize_t size; (size = read(ends[0], block, sizeof block)) > 0;)
        fwrite(block, 1, (size_t)size, file);
    close(ends[0]);
    if (error)
        return FAIL(RO_UNSUPPORTED, "%s", strerror(error));
    int outcome = -1;
    waitpid(child, &outcome, 0);
    if (WIFEXITED(outcome) && WEXITSTATUS(outcome) == NOT_FOUND)
        return FAIL(RO_UNSUPPORTED, "it is not installed");
    return outcome == 0 ? RO_OK : FAIL(RO_IO_ERROR, "gnuplot failed on %s.gp", picture);
}

ro_status plot_close(plot *p)
{
    TRY(output_close(&p->script, output_close(&p->data, RO_OK)));
    output picture;
    TRY(output_open(&picture, p->picture));
    const ro_status status = output_close(&picture, draw(p->picture, picture.file));
    if (status != RO_UNSUPPORTED)
        return status;
    note("%s is not drawn, for want of gnuplot (%s); the script %s.gp and its data are saved",
         p->picture, ro_last_error(), p->picture);
    return RO_OK;
}
