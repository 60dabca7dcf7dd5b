/* For the tests of the programs: a scratch folder, small files, and running a command. */
#ifndef TESTS_DEMOS_SUPPORT_H
#define TESTS_DEMOS_SUPPORT_H

#include "io/array.h"

#include <criterion/criterion.h>

/* A suite's .init and .fini: the test runs in an empty folder of its own. */
void enter_scratch(void);
void leave_scratch(void);

void put_bytes(const char *path, const void *bytes, size_t size);
void put_text(const char *path, const char *text);

/* A .npy file with any header. */
void put_npy(const char *path, const char *type, bool column_major, const char *shape,
             const void *elements, size_t size);

/* A file's first 64 kB, until the next call. */
const char *text_of(const char *path);

/* Runs a line of shell with the programs on its path, and returns the exit status. What it prints
 * is in the files "out" and "err". */
int shell(const char *line);

/* Asserts that the file reads as this shape, such as "2 x 3", and these values. */
void expect_array(const char *path, const read_request *request, const char *shape,
                  const double *values, double tolerance);

/* Asserts that reading fails, and that the message names the file and has `cause`. */
void expect_refusal(const char *path, const read_request *request, const char *cause);

/* Asserts a command's exit status, and that its messages have `cause`. */
void expect_exit(const char *line, int status, const char *cause);

/* Runs "failing-" and `arguments`: a program under tests/demos/failing.c. */
void expect_to_survive_failures(const char *arguments);

#endif
