/* Arrays of numbers in users' files: .npy, .npz, MATLAB, IDX, MatrixMarket and text tables. */
#ifndef DEMOS_IO_ARRAY_H
#define DEMOS_IO_ARRAY_H

#include "cli/text.h"

#include <stdio.h>

enum { MAX_RANK = 8, SHAPE_TEXT_SIZE = 24 * MAX_RANK };

/* How a file stores a number, or each part of a complex one. */
typedef struct {
    char kind;    /* as in NumPy: 'f', 'i', 'u' or 'b'; or 'U' or 'S' for text */
    bool swapped; /* in the other byte order than this machine's */
    size_t size;  /* in bytes */
} element_type;

/* IEEE 754's binary16. */
double half_to_double(uint16_t bits);

/* Row-major and finite. The first axis counts the samples. */
typedef struct {
    size_t rank, shape[MAX_RANK];
    double *values;
    size_t first, total; /* these are samples first, first + 1, ... of the file's `total` */
    element_type stored;
    bool is_complex; /* an entry is two doubles */
    /* NULL unless it is in compressed sparse rows: row i has values[k] in columns[k], which rise,
     * for k from row_starts[i] to before row_starts[i + 1]. */
    size_t *row_starts, *columns;
} array;

/* What a file holds beside its numbers, for all shards. Start from {0}. */
typedef struct {
    text_list columns; /* the headings of the array's columns, or none */
    text_list rows;    /* with `row_names`: those of the samples, or none */
    text_list labels;  /* the request's `label_column` of a table, or an array of text */
    size_t *dropped;   /* the incomplete samples, as the file counts them from 0, rising */
    size_t dropped_count;
} annotations;

void annotations_free(annotations *notes);

/* The user's word on what a file may leave in doubt. */
typedef enum { UNSAID, YES, NO } answer;

/* Zeros ask for the defaults. */
typedef struct {
    /* From the flags of reading_flags.h. */
    const char *variable;              /* of a MATLAB or .npz file */
    const char *columns;               /* of a table: "2-5,9,mass" */
    size_t header_lines;               /* the lines of a table above its data */
    answer index, comments, summaries; /* whether what looks like these in a table is so */
    answer samples_last; /* whether the file's last axis counts the samples, not its first */
    bool header_given;
    char decimal_mark;

    /* What the program can take. */
    size_t shard, shards; /* keep one of `shards` nearly equal runs of samples */
    bool sparse;          /* leave a real sparse matrix sparse */
    bool complex_numbers; /* do not refuse them */
    bool drop_incomplete; /* go on without the samples that have gaps */
    bool may_drop;        /* the program has --drop-incomplete, so a refusal names it */
    bool whole_squares;   /* the samples are symmetric matrices, which no shard may cut */
    bool series;          /* they are time series, for which MATLAB has no usual order of axes */
    bool labels;          /* of several variables take the vector; text goes to `annotations` */
    bool row_names;       /* put the names of the samples there too */
    const char *vector_names;  /* that settle a tie among vectors: "label|class" */
    const char *variable_flag; /* that sets `variable`, for messages; NULL for "--variable" */

    annotations *annotations;  /* filled unless NULL; free it after a failure too */
    const char *label_column;  /* of a table, which is then no variable */
    const text_list *headings; /* of a table that has headings, read these columns in this order */
} read_request;

/* `path` is "-" for standard input, and may be gzipped. Its content tells the format. `request`
 * may be NULL. A failure names the file, the place and the cause, and leaves nothing to free. */
ro_status array_read(const char *path, const read_request *request, array *a);
void array_free(array *a);

/* Allocates or resizes the values for the rank and shape that are set. New ones are unset. */
ro_status array_allocate(array *a);

/* The doubles in one sample, and in all, if dense. SIZE_MAX if that overflows. */
size_t array_sample_size(const array *a);
size_t array_size(const array *a);

/* Turns the shape of a whole array into that of the request's shard, and sets `first` and `total`.
 * The second form also drops the values of the other shards. */
void array_choose_shard(array *a, const read_request *request);
void array_keep_shard(array *a, const read_request *request);

/* "576 x 22 x 22", with the file's count of samples. Returns `text`. */
const char *array_shape_text(const array *a, char text[SHAPE_TEXT_SIZE]);

/* "standard input" for "-"; otherwise the path. */
const char *input_name(const char *path);

/* That of a file ending in .csv, .tsv or .txt; otherwise 0. */
char text_separator(const char *path);

/* Fails now if the ending is unknown to array_write, or the file cannot be written. */
ro_status array_check_output(const char *path);

/* Writes atomically and with no digit lost, as .npy, .mat, .csv, .tsv or .txt. `name` is the
 * variable's in a .mat file, where a stack has its samples last. A table has a sample a row. */
ro_status array_write(const char *path, const char *name, size_t rank, const size_t *shape,
                      const double *values);

/* Any member may be 0. */
typedef struct {
    const text_list *rows, *columns; /* the names that a text table gets */
    bool single_precision;           /* of a .npy file */
} write_request;

/* The same for a dense array, which may be complex. `request` may be NULL. */
ro_status array_save(const char *path, const char *name, const array *a,
                     const write_request *request);

/* The rows of a table, as array_save spells them. */
void print_array(FILE *file, char separator, const array *a, const write_request *request);

/* Writes a user's text as one cell, which a spreadsheet takes for no formula. Between tabs, a tab
 * or a line break in it becomes \t or \n; otherwise it is quoted where need be. */
void print_text_cell(FILE *file, const char *text, char separator);

#endif
