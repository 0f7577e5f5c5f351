/* OpenBLAS and LAPACKE, loaded on first use and kept from starting threads of their own. */
#pragma once

#include "core/runtime.h"

/* Readies both for this many concurrent callers, or raises an error. Pair it with blas_release. */
const Blas *blas_acquire(int callers);

/* The rest is in blas_calls.c, which needs no server, so that unit tests can use it too. */

/* Loads the libraries once. Returns NULL, or the name of the one that failed; see dlerror(). */
const char *blas_load(void);
bool blas_is_loaded(void);

/* Between these two OpenBLAS has one thread. Other extensions then get their own count back. */
void blas_hold(void);
void blas_release(void);

/* Has OpenBLAS map, and keep, the buffers of this many concurrent callers, if it can. */
bool blas_map_buffers(int callers);

/* These functions may be called only after blas_load has succeeded. */
extern const Blas loaded_blas;
