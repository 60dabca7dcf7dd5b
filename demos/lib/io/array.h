/* Arrays of numbers in users' files: .npy, MATLAB, IDX, MatrixMarket and text tables. */
#ifndef DEMOS_IO_ARRAY_H
#define DEMOS_IO_ARRAY_H

#include "cli/report.h"

#include <stdio.h>

enum { MAX_RANK = 8, SHAPE_TEXT_SIZE = 24 * MAX_RANK };

/* How a file stores a number. */
typedef struct {
    char kind;    /* as in NumPy: 'f', 'i', 'u' or 'b' */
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
} array;

/* Zeros ask for the defaults. */
typedef struct {
    const char *variable; /* of a MATLAB file */
    const char *columns;  /* of a table: "2-5,9,mass" */
    size_t shard, shards; /* keep one of `shards` nearly equal runs of samples */
    size_t header_lines;  /* the lines of a table above its data */
    bool header_given;
    bool labels;        /* prefer the column headed "label" or "class", or MATLAB's vector */
    bool whole_squares; /* cut a table that may be squares, one under another, between them */
} read_request;

/* `path` is "-" for standard input, and may be gzipped. Its content tells the format. `request`
 * may be NULL. A failure names the file, the place and the cause, and leaves nothing to free. */
ro_status array_read(const char *path, const read_request *request, array *a);
void array_free(array *a);

/* Allocates or resizes the values for the rank and shape that are set. New ones are unset. */
ro_status array_allocate(array *a);

/* The numbers in one sample, and in all. SIZE_MAX if that overflows. */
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

/* Fails now if the ending is unknown to array_write, or the file cannot be written. */
ro_status array_check_output(const char *path);

/* Writes atomically and with no digit lost, as .npy, .mat, .csv, .tsv or .txt. `name` is the
 * variable's in a .mat file, where a stack has its samples last. A table has a sample a row. */
ro_status array_write(const char *path, const char *name, size_t rank, const size_t *shape,
                      const double *values);

/* The rows of a table, as array_write spells them. */
void print_rows(FILE *file, char separator, size_t rows, size_t columns, const double *values);

#endif
