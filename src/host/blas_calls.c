#include "host/blas_calls.h"

#include <cblas.h>
#include <dlfcn.h>
#include <lapacke.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "host/pool.h"

#ifndef OPENBLAS_LIBRARY
#define OPENBLAS_LIBRARY "libopenblas.so.0"
#endif
#ifndef LAPACKE_LIBRARY
#define LAPACKE_LIBRARY "liblapacke.so.3"
#endif

#define THREADS_VARIABLE "OPENBLAS_NUM_THREADS"

/* What openblas_get_parallel() says of the three builds, which share one file name. */
enum { SERIAL_BUILD, PTHREAD_BUILD, OPENMP_BUILD };

static struct {
    __typeof__(&cblas_sgemm) sgemm;
    __typeof__(&cblas_dgemm) dgemm;
    __typeof__(&LAPACKE_dsyevd_work) dsyevd;
    void (*set_threads)(int);
    void (*set_openmp_threads)(int);
    void *(*take_buffer)(int);
    void (*return_buffer)(void *);
    int build;
    bool loaded;
} library;

static pthread_mutex_t serial_build_lock = PTHREAD_MUTEX_INITIALIZER;

#define FIND(handle, field, name)                                                                  \
    ((library.field = (__typeof__(library.field))dlsym(handle, name)) != NULL)

static const char *open_libraries(void)
{
    void *openblas = dlopen(OPENBLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    int (*get_parallel)(void) =
        openblas ? (int (*)(void))dlsym(openblas, "openblas_get_parallel") : NULL;

    if (!get_parallel || !FIND(openblas, sgemm, "cblas_sgemm") ||
        !FIND(openblas, dgemm, "cblas_dgemm") ||
        !FIND(openblas, set_threads, "openblas_set_num_threads"))
        return "OpenBLAS";
    /* These two are not in the documented interface, so a build may hide them. */
    if (!FIND(openblas, return_buffer, "blas_memory_free") ||
        !FIND(openblas, take_buffer, "blas_memory_alloc"))
        library.take_buffer = NULL;
    library.build = get_parallel();
    if (library.build == OPENMP_BUILD && !FIND(openblas, set_openmp_threads, "omp_set_num_threads"))
        return "OpenBLAS";

    /* Most builds include LAPACKE. A separate one may be tied to another OpenBLAS, and crash. */
    void *lapacke = dlsym(openblas, "LAPACKE_dsyevd_work")
                        ? openblas
                        : dlopen(LAPACKE_LIBRARY, RTLD_NOW | RTLD_LOCAL);

    if (!lapacke || !FIND(lapacke, dsyevd, "LAPACKE_dsyevd_work"))
        return "LAPACKE";
    library.loaded = true;
    return NULL;
}

/* OpenBLAS starts its threads while it loads, unless the environment asks for one. */
static const char *open_without_threads(void)
{
    const char *given = getenv(THREADS_VARIABLE);
    char *saved = given ? strdup(given) : NULL;
    sigset_t all, previous;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    setenv(THREADS_VARIABLE, "1", 1);

    const char *failed = open_libraries();

    if (saved)
        setenv(THREADS_VARIABLE, saved, 1);
    else
        unsetenv(THREADS_VARIABLE);
    free(saved);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return failed;
}

const char *blas_load(void)
{
    const char *failed = library.loaded ? NULL : open_without_threads();

    /* Another extension may have loaded it first, with threads that would change the sums. */
    if (!failed)
        library.set_threads(1);
    return failed;
}

bool blas_map_buffers(int callers)
{
    void *buffers[MAX_THREADS];

    if (!library.take_buffer)
        return false;
    for (int i = 0; i < callers; i++)
        buffers[i] = library.take_buffer(0);
    for (int i = 0; i < callers; i++)
        library.return_buffer(buffers[i]);
    return true;
}

static void multiply(const BlasProduct *p)
{
    enum CBLAS_TRANSPOSE left_order = p->transposed ? CblasTrans : CblasNoTrans;

    /* The serial build gives wrong results to concurrent callers; OpenMP counts per thread. */
    if (library.build == SERIAL_BUILD)
        pthread_mutex_lock(&serial_build_lock);
    if (library.build == OPENMP_BUILD)
        library.set_openmp_threads(1);
    if (p->precision == SINGLE)
        library.sgemm(CblasRowMajor, left_order, CblasNoTrans, p->rows, p->columns, p->depth, 1,
                      p->left, p->left_stride, p->right, p->right_stride, 0, p->out, p->out_stride);
    else
        library.dgemm(CblasRowMajor, left_order, CblasNoTrans, p->rows, p->columns, p->depth, 1,
                      p->left, p->left_stride, p->right, p->right_stride, 0, p->out, p->out_stride);
    if (library.build == SERIAL_BUILD)
        pthread_mutex_unlock(&serial_build_lock);
}

static bool eigen(Runtime *runtime, int order, double *matrix, int stride, double *eigenvalues)
{
    /* The sizes that dsyevd documents. In column-major order LAPACKE allocates nothing itself. */
    int n_reals = 1 + 6 * order + 2 * order * order, n_integers = 3 + 5 * order;
    double *reals = ALLOCATE(runtime, double, n_reals);
    lapack_int *integers = ALLOCATE(runtime, lapack_int, n_integers);
    lapack_int status = library.dsyevd(LAPACK_COL_MAJOR, 'V', 'L', order, matrix, stride,
                                       eigenvalues, reals, n_reals, integers, n_integers);

    RELEASE(runtime, reals);
    RELEASE(runtime, integers);
    return status == 0;
}

const Blas loaded_blas = {multiply, eigen};
