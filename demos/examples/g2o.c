/* After its tag and ids a line has a pose: x y angle, or x y z qx qy qz qw. An edge then has the
 * upper triangle of its information matrix, translation first. */
#include "examples/g2o.h"

#include "io/formats/source.h"
#include "io/output.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t";

typedef enum { VERTEX, EDGE, FIX, ROLES } role;

typedef struct {
    const char *name;
    role role;
    size_t d, ids, numbers;
} tag;

static const tag tags[] = {{"VERTEX_SE2", VERTEX, 2, 1, 3},
                           {"VERTEX_SE3:QUAT", VERTEX, 3, 1, 7},
                           {"EDGE_SE2", EDGE, 2, 2, 9},
                           {"EDGE_SE3:QUAT", EDGE, 3, 2, 28}};
enum { TAGS = sizeof tags / sizeof *tags, MOST_NUMBERS = 28 };

/* An array that grows. */
typedef struct {
    void *items;
    size_t count, room;
} list;

static ro_status append(list *l, const void *items, size_t count, size_t size)
{
    if (l->count + count > l->room) {
        const size_t room = 2 * l->room + count;
        void *grown = realloc(l->items, room * size);
        if (!grown)
            return FAIL_MEMORY();
        *l = (list){grown, l->count, room};
    }
    if (count)
        memcpy((char *)l->items + l->count * size, items, count * size);
    l->count += count;
    return RO_OK;
}

/* What the lines of each role hold, in the order of the file. */
typedef struct {
    list ids[ROLES], values[ROLES];
} contents;

/* ---- Poses */

static ro_status pose_from(size_t d, const double *numbers, double *pose)
{
    memcpy(pose, numbers, 3 * sizeof *pose);
    if (d == 2)
        return RO_OK;
    const double *q = numbers + 3, length = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
    if (!(fabs(length - 1) < 0.1)) /* more than few decimals explain */
        return FAIL(RO_BAD_ARGUMENT, "the quaternion has length %g, not 1", length);
    for (size_t k = 0; k < 4; k++)
        pose[3 + (k + 1) % 4] = q[k] / length;
    return RO_OK;
}

/* n over the trace of the inverse of the diagonal block of order n <= 3 from row `first`, in an
 * upper triangle of that order; or NaN unless the block is positive definite. */
static double harmonic_mean(const double *upper, size_t order, size_t first, size_t n)
{
    double a[3][3] = {{1}, {0, 1}, {0, 0, 1}};
    for (size_t i = 0; i < order; i++)
        for (size_t j = i; j < order; j++, upper++)
            if (i >= first && j < first + n)
                a[i - first][j - first] = *upper;
    const double minors[] = {a[1][1] * a[2][2] - a[1][2] * a[1][2],
                             a[0][0] * a[2][2] - a[0][2] * a[0][2],
                             a[0][0] * a[1][1] - a[0][1] * a[0][1]};
    const double determinant = a[0][0] * minors[0] -
                               a[0][1] * (a[0][1] * a[2][2] - a[1][2] * a[0][2]) +
                               a[0][2] * (a[0][1] * a[1][2] - a[1][1] * a[0][2]);
    const double sum = minors[0] + (n > 1 ? minors[1] : 0) + (n > 2 ? minors[2] : 0);
    return a[0][0] > 0 && minors[2] > 0 && determinant > 0 ? (double)n * determinant / sum : NAN;
}

/* kappa and tau, as Rosen, Carlone, Bandeira and Leonard (2019) take them from g2o's files. */
static ro_status weights_from(size_t d, const double *information, double weights[2])
{
    weights[0] =
        d == 2 ? harmonic_mean(information, 3, 2, 1) : harmonic_mean(information, 6, 3, 3) / 2;
    weights[1] = harmonic_mean(information, d == 2 ? 3 : 6, 0, d);
    if (!isfinite(weights[0] + weights[1]))
        return FAIL(RO_BAD_ARGUMENT, "the information of the %s is not positive definite",
                    isfinite(weights[0]) ? "translation" : "rotation");
    return RO_OK;
}

/* ---- Lines */

static ro_status read_id(const char *word, list *ids)
{
    char *end;
    errno = 0;
    const long long id = strtoll(word, &end, 10);
    if (*end || errno)
        return FAIL(RO_BAD_ARGUMENT, "\"%.40s\" is not the id of a pose", word);
    return append(ids, &id, 1, sizeof id);
}

static ro_status read_number(const char *word, double *number)
{
    char *end;
    *number = strtod(word, &end);
    if (*end || !isfinite(*number))
        return FAIL(RO_BAD_ARGUMENT, "\"%.40s\" is not a finite number", word);
    return RO_OK;
}

static ro_status read_element(pose_graph *g, contents *c, const tag *t, char **rest)
{
    if (g->d && g->d != t->d)
        return FAIL(RO_BAD_ARGUMENT, "%s follows poses in %zu dimensions", t->name, g->d);
    g->d = t->d;
    g->pose_size = t->d == 2 ? 3 : 7;
    double numbers[MOST_NUMBERS] = {0}, values[MOST_POSE_SIZE + 2];
    size_t count = 0;
    for (const char *word; (word = strtok_r(NULL, blanks, rest)); count++)
        if (count < t->ids)
            TRY(read_id(word, &c->ids[t->role]));
        else if (count < t->ids + t->numbers)
            TRY(read_number(word, &numbers[count - t->ids]));
    if (count != t->ids + t->numbers)
        return FAIL(RO_BAD_ARGUMENT, "%s takes %zu numbers, and has %zu", t->name,
                    t->ids + t->numbers, count);
    TRY(pose_from(t->d, numbers, values));
    if (t->role == EDGE)
        TRY(weights_from(t->d, numbers + g->pose_size, values + g->pose_size));
    return append(&c->values[t->role], values, g->pose_size + (t->role == EDGE ? 2 : 0),
                  sizeof(double));
}

static ro_status read_line(pose_graph *g, contents *c, char *line)
{
    line += strspn(line, blanks);
    if (*line && strncmp(line, "VERTEX", strlen("VERTEX")) != 0)
        fprintf(g->rest, "%s\n", line);
    line[strcspn(line, "#")] = '\0';
    char *rest;
    const char *word = strtok_r(line, blanks, &rest);
    if (!word)
        return RO_OK;
    for (const tag *t = tags; t < tags + TAGS; t++)
        if (strcmp(word, t->name) == 0)
            return read_element(g, c, t, &rest);
    if (strcmp(word, "FIX") != 0)
        return FAIL(
            RO_BAD_ARGUMENT,
            "\"%.40s\" is none of VERTEX_SE2, EDGE_SE2, VERTEX_SE3:QUAT, EDGE_SE3:QUAT and FIX",
            word);
    while ((word = strtok_r(NULL, blanks, &rest)))
        TRY(read_id(word, &c->ids[FIX]));
    return RO_OK;
}

static ro_status read_lines(pose_graph *g, contents *c, source *file)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    for (;;) {
        span line;
        TRY(source_line(file, &line));
        if (!line.data)
            return fflush(g->rest) == 0 ? RO_OK : FAIL_SYSTEM("a temporary file");
        const size_t skip = span_starts_with(line, byte_order_mark) ? strlen(byte_order_mark) : 0;
        const ro_status status = read_line(g, c, line.data + skip);
        if (status != RO_OK)
            return FAIL(status, "line %zu: %s", file->line, ro_last_error());
    }
}

/* ---- The graph */

static int compare_ids(const void *a, const void *b)
{
    return (*(const long long *)a > *(const long long *)b) -
           (*(const long long *)a < *(const long long *)b);
}

static ro_status collect_ids(pose_graph *g, const contents *c)
{
    list all = {0};
    ro_status status = append(&all, c->ids[EDGE].items, c->ids[EDGE].count, sizeof *g->ids);
    if (status == RO_OK)
        status = append(&all, c->ids[VERTEX].items, c->ids[VERTEX].count, sizeof *g->ids);
    g->ids = all.items;
    TRY(status);
    qsort(g->ids, all.count, sizeof *g->ids, compare_ids);
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || g->ids[i] != g->ids[g->pose_count - 1])
            g->ids[g->pose_count++] = g->ids[i];
    long long *shrunk = realloc(g->ids, (g->pose_count + 1) * sizeof *g->ids);
    g->ids = shrunk ? shrunk : g->ids;
    return RO_OK;
}

/* The pose with the k-th id of a list; pose_count if there is none. */
static size_t pose_of(const pose_graph *g, const list *ids, size_t k)
{
    const long long *found =
        bsearch((long long *)ids->items + k, g->ids, g->pose_count, sizeof *g->ids, compare_ids);
    return found ? (size_t)(found - g->ids) : g->pose_count;
}

static ro_status place_vertices(pose_graph *g, const contents *c)
{
    for (size_t i = 0; g->d == 3 && i < g->pose_count; i++)
        g->poses[i * g->pose_size + 3] = 1;
    for (size_t k = 0; k < c->ids[VERTEX].count; k++) {
        const size_t i = pose_of(g, &c->ids[VERTEX], k);
        if (g->given[i])
            return FAIL(RO_BAD_ARGUMENT, "pose %lld has two vertices", g->ids[i]);
        g->given[i] = true;
        memcpy(g->poses + i * g->pose_size, (double *)c->values[VERTEX].items + k * g->pose_size,
               g->pose_size * sizeof(double));
    }
    return RO_OK;
}

static ro_status fix_poses(pose_graph *g, const list *ids)
{
    g->fixed_count = ids->count ? ids->count : 1;
    for (size_t k = 0; k < ids->count; k++) {
        const size_t i = g->fixed[k] = pose_of(g, ids, k);
        if (i == g->pose_count || (!g->given[i] && ids->count > 1))
            return FAIL(RO_BAD_ARGUMENT, "FIX names pose %lld, which has no vertex",
                        ((long long *)ids->items)[k]);
    }
    return RO_OK;
}

static size_t root_of(size_t *parents, size_t i)
{
    while (parents[i] != i)
        i = parents[i] = parents[parents[i]];
    return i;
}

/* By union and find. */
static ro_status check_connected(const pose_graph *g)
{
    size_t *parents = calloc(g->pose_count + 1, sizeof *parents), pieces = g->pose_count, apart = 0;
    if (!parents)
        return FAIL_MEMORY();
    for (size_t i = 0; i < g->pose_count; i++)
        parents[i] = i;
    for (size_t e = 0; e < g->edge_count; e++) {
        const size_t a = root_of(parents, g->ends[2 * e]), b = root_of(parents, g->ends[2 * e + 1]);
        parents[b] = a;
        pieces -= a != b;
    }
    while (pieces > 1 && root_of(parents, apart) == root_of(parents, 0))
        apart++;
    free(parents);
    if (pieces > 1)
        return FAIL(RO_BAD_ARGUMENT,
                    "the graph is not connected: it is in %zu pieces, and no edges lead from pose "
                    "%lld to pose %lld",
                    pieces, g->ids[0], g->ids[apart]);
    return RO_OK;
}

static ro_status assemble(pose_graph *g, contents *c)
{
    g->edge_count = c->ids[EDGE].count / 2;
    g->edges = c->values[EDGE].items;
    c->values[EDGE].items = NULL;
    if (g->edge_count == 0)
        return FAIL(RO_BAD_ARGUMENT, "there are no edges");
    TRY(collect_ids(g, c));
    g->poses = calloc(g->pose_count * g->pose_size + 1, sizeof *g->poses);
    g->given = calloc(g->pose_count + 1, sizeof *g->given);
    g->fixed = calloc(c->ids[FIX].count + 1, sizeof *g->fixed);
    g->ends = calloc(2 * g->edge_count, sizeof *g->ends);
    if (!g->poses || !g->given || !g->fixed || !g->ends)
        return FAIL_MEMORY();
    for (size_t k = 0; k < 2 * g->edge_count; k++)
        g->ends[k] = pose_of(g, &c->ids[EDGE], k);
    TRY(place_vertices(g, c));
    TRY(fix_poses(g, &c->ids[FIX]));
    return check_connected(g);
}

ro_status g2o_read(pose_graph *g, const char *path)
{
    *g = (pose_graph){.rest = tmpfile()};
    if (!g->rest)
        return FAIL_SYSTEM("a temporary file");
    source file;
    TRY(source_open(&file, path));
    contents c = {0};
    ro_status status = read_lines(g, &c, &file);
    source_close(&file);
    if (status == RO_OK)
        status = assemble(g, &c);
    for (size_t i = 0; i < ROLES; i++) {
        free(c.ids[i].items);
        free(c.values[i].items);
    }
    return blame(file.name, status);
}

void pose_graph_free(pose_graph *g)
{
    if (g->rest)
        fclose(g->rest);
    free(g->ids);
    free(g->poses);
    free(g->given);
    free(g->fixed);
    free(g->ends);
    free(g->edges);
}

static void write_vertex(const pose_graph *g, size_t i, FILE *file)
{
    const double *pose = g->poses + i * g->pose_size;
    fprintf(file, "%s %lld %.17g %.17g ", tags[g->d - 2].name, g->ids[i], pose[0], pose[1]);
    if (g->d == 2)
        fprintf(file, "%.17g\n", atan2(sin(pose[2]), cos(pose[2])));
    else
        fprintf(file, "%.17g %.17g %.17g %.17g %.17g\n", pose[2], pose[4], pose[5], pose[6],
                pose[3]);
}

ro_status g2o_write(const pose_graph *g, const char *path)
{
    output out;
    TRY(output_open(&out, path));
    for (size_t i = 0; i < g->pose_count; i++)
        write_vertex(g, i, out.file);
    char text[BUFSIZ];
    rewind(g->rest);
    for (size_t length; (length = fread(text, 1, sizeof text, g->rest));)
        fwrite(text, 1, length, out.file);
    return output_close(&out, ferror(g->rest) ? FAIL_SYSTEM("a temporary file") : RO_OK);
}
