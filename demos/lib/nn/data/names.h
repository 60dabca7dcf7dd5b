/* What the name of an image tells, and finding an image by a name in a user's table. */
#ifndef DEMOS_NN_DATA_NAMES_H
#define DEMOS_NN_DATA_NAMES_H

#include "io/paths.h"

enum { JUNK = -1, DISTRACTOR = 0 }; /* identities that stand for no person */

/* Reads a name such as 0002_c1s1_000451_03.jpg, as Market-1501 and DukeMTMC give them. */
bool read_person_name(const char *path, long *identity, size_t *camera);

/* Start from {0}, and end with name_finder_free whatever happens. */
typedef struct {
    const text_list *paths;
    char ***sorted; /* places in `paths`, by file name */
} name_finder;

ro_status name_finder_create(name_finder *f, const text_list *paths);
void name_finder_free(name_finder *f);

/* The place of the one path that ends as `name` does, which may lack the file's ending.
 * It fails if there are several, or none; for none the place is SIZE_MAX. */
ro_status name_finder_find(const name_finder *f, const char *name, size_t *place);

#endif
