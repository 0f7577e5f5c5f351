#include "postgres.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include "host/blas.h"
#include "host/heap.h"
#include "host/pool.h"

/* What OpenBLAS maps for each concurrent caller, with a margin. It touches little of it. */
#define BUFFER_BYTES ((size_t)136 << 20)

/* More than the code of any build takes, with the libraries that it needs. */
#define LIBRARY_BYTES ((size_t)72 << 20)

/* OpenBLAS keeps these until the session ends. */
static int n_buffers;

/*
 * OpenBLAS retries for ever where it cannot map a buffer. So this maps as many first, and raises an
 * error if that fails.
 */
static void probe_buffers(int count, size_t bytes)
{
    void *probes[MAX_THREADS];
    int mapped = 0;

    while (mapped < count &&
           (probes[mapped] = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                                  -1, 0)) != MAP_FAILED)
        mapped++;
    for (int i = 0; i < mapped; i++)
        (void)munmap(probes[i], bytes);
    if (mapped < count)
        ereport(
            ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
            errdetail("OpenBLAS needs %s of address space.", pretty_size((double)bytes * count)),
            errhint("Lower nnmf.threads, or raise the server's limit on virtual memory."));
}

const Blas *blas_acquire(int callers)
{
    /* The OpenMP build maps a buffer while it loads. */
    if (!blas_is_loaded())
        probe_buffers(1, LIBRARY_BYTES + BUFFER_BYTES);

    const char *failed = blas_load();

    if (failed) {
        const char *reason = dlerror();

        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
                errmsg("could not load %s: %s", failed, reason ? reason : "unknown error"),
                errhint("Install the packages libopenblas0 and liblapacke on the server."));
    }
    /* The buffers are mapped at once, before the solver can take the space that was found. */
    if (callers > n_buffers) {
        probe_buffers(callers - n_buffers, BUFFER_BYTES);
        n_buffers = blas_map_buffers(callers) ? callers : 0;
    }
    blas_hold();
    return &loaded_blas;
}
