/* Step sizes for the stochastic methods. */
#ifndef RO_SOLVERS_STOCHASTIC_SCHEDULE_H
#define RO_SOLVERS_STOCHASTIC_SCHEDULE_H

#include "solvers/driver/method.h"

typedef enum { RO_AUTOMATIC, RO_ADAPTIVE, RO_CONSTANT, RO_INVERSE, RO_ROOT } ro_schedule_kind;

/* The first member of a stochastic method's state. */
typedef struct {
    double step, decay;
    int schedule;
    uint64_t batch;
} ro_schedule_options;

/* clang-format off */
#define RO_SCHEDULE_OPTIONS                                                                            \
    {"step", RO_OPTION_REAL, offsetof(ro_schedule_options, step), "auto", 0, 1e300,                    \
     .help = "the first step size; by default about 1 over the largest curvature of a batch"},                     \
    {"schedule", RO_OPTION_CHOICE, offsetof(ro_schedule_options, schedule), "auto",                    \
     .choices = "auto|adaptive|constant|inverse|sqrt",                                             \
     .help = "in epoch k: cut as needed, step, step/(1 + decay k) or step/sqrt(1 + decay k); "     \
             "auto is inverse given a decay, else constant given a step, else adaptive"},          \
    {"decay", RO_OPTION_REAL, offsetof(ro_schedule_options, decay), "auto", 0, 1e300,                  \
     .help = "the rate in the schedules inverse and sqrt; by default 1"},                                            \
    {"batch", RO_OPTION_COUNT, offsetof(ro_schedule_options, batch), "auto", 1, INFINITY,              \
     .help = "the most terms in a step; by default a fiftieth of all terms, up to 512, doubled "   \
             "until it touches most of the point, and by sgd, nag and adam as their noise requires"}
/* clang-format on */

/* With RO_AUTOMATIC resolved. */
ro_schedule_kind ro_schedule_of(const ro_schedule_options *o);

/* A method's check: RO_BAD_OPTION for a `decay` that the schedule would ignore. */
ro_status ro_schedule_check(const ro_problem *p, const void *options);

/* The share of the first step that the schedule leaves at time k. */
double ro_schedule_share(const ro_schedule_options *o, double k);

/* The batches of a solve, and its step size. */
typedef struct {
    const ro_schedule_options *options;
    size_t terms, batches; /* in a pass */
    size_t *order;
    size_t next_batch;
    bool adaptive;
    double factor;  /* the step that the method wants, times the curvature */
    double step;    /* before the schedule */
    double ceiling; /* the most that an adaptive step grows to */
    double growth;
    bool estimated; /* the step, in the present units */
    bool scaled;    /* an automatic step is taken in the unknowns' units, where those differ */
    double *units;  /* then, of each entry of a tangent vector */
    double *grad, *probe, *product;
} ro_schedule;

ro_schedule ro_schedule_allocate(ro_solver *s, const ro_schedule_options *options, double factor);

/* For a method's start and restart: takes up the driver's units. */
void ro_schedule_restart(ro_solver *s, ro_schedule *schedule);

/* out = t grad, as a step: times the squares of the units. `out` may be grad. */
void ro_schedule_scale(const ro_solver *s, const ro_schedule *schedule, double t,
                       const double *grad, double *out);

/* Batches of nearly one size, from a fresh shuffle in each pass. */
ro_terms ro_schedule_batch(ro_solver *s, ro_schedule *schedule);

/* The step size for the epoch that begins. */
ro_status ro_schedule_epoch(ro_solver *s, ro_schedule *schedule, double *step);

/* After an epoch that went well, or badly. Only an adaptive step changes. */
void ro_schedule_faster(ro_schedule *schedule);
void ro_schedule_slower(ro_schedule *schedule);

/* Halves the noise, between passes: by doubling the batch, which in the end removes the noise
 * altogether; or, if the batch was given, by halving the step. */
void ro_schedule_quieter(ro_schedule *schedule);

/* Passes on the status of an epoch, except that leaving the domain is only a setback for an
 * adaptive step: then *setback is true. */
ro_status ro_schedule_outcome(const ro_schedule *schedule, ro_status status, bool *setback);

#endif
