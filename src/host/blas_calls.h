/* The core's Blas in terms of CBLAS and LAPACKE. It needs no server, so unit tests use it too. */
#pragma once

#include "core/runtime.h"

/* Loads the libraries once. Returns NULL, or the name of the one that failed; see dlerror(). */
const char *blas_load(void);
bool blas_is_loaded(void);

/* Between these two OpenBLAS has one thread. Other extensions then get their own count back. */
void blas_hold(void);
void blas_release(void);

/* Has OpenBLAS map, and keep, the buffers of this many concurrent callers, if it can. */
bool blas_map_buffers(int callers);

/* Valid once they are loaded. */
extern const Blas loaded_blas;
