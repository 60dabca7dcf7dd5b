/* The programs of a formula, and the memory in which they run. */
#ifndef RO_FORMULA_EVALUATOR_H
#define RO_FORMULA_EVALUATOR_H

#include "formula/program.h"

#include <pthread.h>

/* The working memory of one evaluation. */
typedef struct ro_frame {
    double *memory;
    bool prepared; /* for directional work */
    bool wanted;   /* that has been asked for since the last evaluation */
    struct ro_frame *next;
} ro_frame;

typedef struct {
    ro_graph *graph;
    ptrdiff_t reserved, size; /* what lasts between programs in a frame, and all of it */
    pthread_mutex_t lock;
    ro_frame *spare; /* a frame is made only when more threads call at once than ever before */
} ro_evaluator;

/* Free it in either case. */
ro_status ro_evaluator_init(ro_evaluator *e, double most_entries);
void ro_evaluator_free(ro_evaluator *e);

/* Evaluates, once and for all, the constants that the list needs. */
void ro_evaluator_fold(ro_evaluator *e, const ro_summand *list);

/* The program that adds two lists, either of which may be NULL, into their homes. */
ro_program ro_evaluator_compile(ro_evaluator *e, const ro_summand *first, const ro_summand *second,
                                bool listed);

/* The derivative of a list along a direction. What depends on the point alone is kept in a frame.
 */
typedef struct {
    ro_program prepare;  /* which finds that */
    ro_program evaluate; /* which finds it together with the list */
    ro_program apply;
    ptrdiff_t point_at; /* where a frame has the point for which it is prepared */
    size_t point_size;
} ro_directional;

/* It comes after all other programs, and there is one to an evaluator. `evaluate` also gives
 * `value`, which may be NULL. */
ro_directional ro_evaluator_compile_directional(ro_evaluator *e, const ro_summand *value,
                                                const ro_summand *list, size_t point_size);

/* Ends the compiling, and makes the first frame. */
ro_status ro_evaluator_finish(ro_evaluator *e);

/* These supply the frame of the call, and return as a problem's callback does. */
int ro_evaluator_call(ro_evaluator *e, const ro_program *program, ro_call call);
int ro_evaluator_call_directional(ro_evaluator *e, const ro_directional *d, ro_call call);

/* Runs `plain`; or d->evaluate, which gives the same, if the last point had directional work. */
int ro_evaluator_call_keeping(ro_evaluator *e, const ro_program *plain, const ro_directional *d,
                              ro_call call);

#endif
