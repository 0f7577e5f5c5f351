/* Linked around the extension's calls for memory and threads, so that a chosen one fails. */
#include "postgres.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

#include "api/call.h"

static int64 calls_until_failure, mapped_bytes;

static bool must_fail(void)
{
    return calls_until_failure > 0 && --calls_until_failure == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names */
#define WRAP(result, name, parameters, arguments, on_failure)                                      \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters;                                                               \
    result __wrap_##name parameters                                                                \
    {                                                                                              \
        if (must_fail())                                                                           \
            on_failure;                                                                            \
        return __real_##name arguments;                                                            \
    }
#define RAISE ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"))

/* clang-format off */
WRAP(void *, palloc, (Size size), (size), RAISE)
WRAP(void *, palloc0, (Size size), (size), RAISE)
WRAP(char *, pstrdup, (const char *text), (text), RAISE)
WRAP(char *, pnstrdup, (const char *text, Size size), (text, size), RAISE)
WRAP(void *, MemoryContextAlloc, (MemoryContext context, Size size), (context, size), RAISE)
WRAP(void *, MemoryContextAllocZero, (MemoryContext context, Size size), (context, size), RAISE)
WRAP(void *, MemoryContextAllocExtended, (MemoryContext context, Size size, int flags),
     (context, size, flags), RAISE)
WRAP(MemoryContext, AllocSetContextCreateInternal,
     (MemoryContext parent, const char *name, Size least, Size first, Size most),
     (parent, name, least, first, most), RAISE)
WRAP(int, pthread_create,
     (pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument),
     (thread, attributes, run, argument), return EAGAIN)
/* clang-format on */

void *__real_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);
void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);
int __real_munmap(void *address, size_t size);
int __wrap_munmap(void *address, size_t size);

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    void *block =
        must_fail() ? MAP_FAILED : __real_mmap(address, size, protection, flags, file, offset);

    mapped_bytes += block == MAP_FAILED ? 0 : (int64)size;
    return block;
}

int __wrap_munmap(void *address, size_t size)
{
    mapped_bytes -= (int64)size;
    return __real_munmap(address, size);
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */

/* Returns whether the failure that was planned before has yet to come. 0 plans none. */
SQL_ENTRY_POINT(plan_failure)
{
    bool pending = calls_until_failure > 0;

    calls_until_failure = PG_GETARG_INT32(0);
    PG_RETURN_BOOL(pending);
}

SQL_ENTRY_POINT(bytes_held)
{
    struct mallinfo2 heap = mallinfo2();

    PG_RETURN_INT64(mapped_bytes + (int64)(heap.uordblks + heap.hblkhd));
}

/* Loads OpenBLAS as another extension would, sets its threads unless given 0, and returns them. */
SQL_ENTRY_POINT(other_threads)
{
    void *openblas = dlopen("libopenblas.so.0", RTLD_NOW);

    if (PG_GETARG_INT32(0) > 0)
        ((void (*)(int))dlsym(openblas, "openblas_set_num_threads"))(PG_GETARG_INT32(0));
    PG_RETURN_INT32(((int (*)(void))dlsym(openblas, "openblas_get_num_threads"))());
}
