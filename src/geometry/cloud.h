#include "geometry/point_set.h"
