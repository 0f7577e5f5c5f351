/* OpenBLAS and LAPACKE, loaded on first use and kept from starting threads of their own. */
#pragma once

#include "core/runtime.h"

/* Makes them ready for this many concurrent callers, or raises an error. Call blas_release()
 * afterwards. */
const Blas *blas_acquire(int callers);
