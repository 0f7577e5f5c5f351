#include "host/blas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <lapacke.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "host/pool.h"

/* Fedora has the pthread build under the first name, and Alpine has only the last. */
#ifndef OPENBLAS_LIBRARY
#define OPENBLAS_LIBRARY "libopenblasp.so.0", "libopenblas.so.0", "libopenblas.so.3"
#endif
#ifndef LAPACKE_LIBRARY
#define LAPACKE_LIBRARY "liblapacke.so.3"
#endif

/* What openblas_get_parallel() says of the three builds, which share one file name. */
enum { SERIAL_BUILD, PTHREAD_BUILD, OPENMP_BUILD };

static struct {
    __typeof__(&cblas_sgemm) sgemm;
    __typeof__(&cblas_dgemm) dgemm;
    __typeof__(&LAPACKE_dsyevd_work) dsyevd;
    int (*get_threads)(void);
    void (*set_threads)(int);
    void *(*take_buffer)(int);
    void (*return_buffer)(void *);
    int build;
    bool loaded;
    int n_users, others_threads;
} library;

static pthread_mutex_t serial_build_lock = PTHREAD_MUTEX_INITIALIZER;

#define FIND(handle, field, name)                                                                  \
    ((library.field = (__typeof__(library.field))dlsym(handle, name)) != NULL)

static void *open_openblas(void)
{
    static const char *const names[] = {OPENBLAS_LIBRARY};
    size_t count = sizeof(names) / sizeof(*names);
    void *openblas = NULL;

    for (size_t i = 0; !openblas && i < count; i++)
        openblas = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);

    /* The usual name is tried again, so that dlerror() tells why that one failed. */
    return openblas ? openblas : dlopen(names[count / 2], RTLD_NOW | RTLD_LOCAL);
}

/* Finds the functions that nnmf calls. Returns NULL, or the name of the library that failed. */
static const char *open_libraries(void)
{
    void *openblas = open_openblas();
    int (*get_parallel)(void) =
        openblas ? (int (*)(void))dlsym(openblas, "openblas_get_parallel") : NULL;

    if (!get_parallel || !FIND(openblas, sgemm, "cblas_sgemm") ||
        !FIND(openblas, dgemm, "cblas_dgemm"))
        return "OpenBLAS";
    /* These two are not in the documented interface, so a build may hide them. */
    if (!FIND(openblas, return_buffer, "blas_memory_free") ||
        !FIND(openblas, take_buffer, "blas_memory_alloc"))
        library.take_buffer = NULL;
    /* The OpenMP build follows OpenMP's count, and would map buffers if its own were changed. */
    library.build = get_parallel();
    bool is_openmp = library.build == OPENMP_BUILD;

    if (!FIND(openblas, get_threads,
              is_openmp ? "omp_get_max_threads" : "openblas_get_num_threads") ||
        !FIND(openblas, set_threads,
              is_openmp ? "omp_set_num_threads" : "openblas_set_num_threads"))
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

/* OpenBLAS starts threads or maps their buffers while it loads, unless it is asked for one. */
static const char *open_without_threads(void)
{
    static const char *const variables[] = {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"};
    char *saved[2];
    sigset_t all, previous;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    for (int i = 0; i < 2; i++) {
        const char *given = getenv(variables[i]);

        saved[i] = given ? strdup(given) : NULL;
        setenv(variables[i], "1", 1);
    }

    const char *failed = open_libraries();

    for (int i = 0; i < 2; i++) {
        if (saved[i])
            setenv(variables[i], saved[i], 1);
        else
            unsetenv(variables[i]);
        free(saved[i]);
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return failed;
}

const char *blas_load(void)
{
    return library.loaded ? NULL : open_without_threads();
}

bool blas_is_loaded(void)
{
    return library.loaded;
}

void blas_hold(void)
{
    if (library.n_users++ == 0)
        library.others_threads = library.get_threads();
    library.set_threads(1);
}

void blas_release(void)
{
    if (--library.n_users == 0)
        library.set_threads(library.others_threads);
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
        library.set_threads(1);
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
