#define COMPLEX_ENTRIES
#include "linalg/kernels/rough.h"
