#include "base/parallel.h"

#define RO_THREADING(threads, split) RO_THREAD_LIMIT(threads)
#define ro_split_anywhere ro_split
