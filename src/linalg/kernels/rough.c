#include "linalg/kernels/rough.h"
