#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "utils/memutils.h"

#include "core/kernels/kernels.h"
#include "host/blas.h"
#include "host/job.h"
#include "host/settings.h"

/* All jobs of a backend share its threads, which end with the last job that used them. */
static Pool pool;
static int n_jobs_with_threads;
static pthread_t backend_thread;

/* Returns the pool, and notes that the job uses it, so that the last such job stops the threads. */
static Pool *pool_for(Job *job)
{
    /* A cached model's job lasts as long as the session, but it has only one worker. */
    if (!job->uses_threads && job->runtime.workers > 1) {
        job->uses_threads = true;
        n_jobs_with_threads++;
    }
    return &pool;
}

static void *allocate(Runtime *runtime, size_t count, size_t size)
{
    return heap_allocate(&((Job *)runtime)->heap, count, size);
}

static void release(Runtime *runtime, void *block)
{
    heap_release(&((Job *)runtime)->heap, block);
}

static void stop_helpers(int code, Datum argument)
{
    pool_abandon(&pool);
}

/*
 * Interrupts are served in the middle of tasks, since only the server knows which of them end the
 * call. If one does, the helpers must stop before the stack that they read is unwound.
 */
static void serve_interrupts(void)
{
    if (!InterruptPending)
        return;

    unsigned mode = denormals_keep();

    PG_ENSURE_ERROR_CLEANUP(stop_helpers, 0);
    CHECK_FOR_INTERRUPTS();
    PG_END_ENSURE_ERROR_CLEANUP(stop_helpers, 0);
    denormals_restore(mode);
}

/* Only the backend's thread can serve an interrupt. The others see that the work was abandoned. */
static bool cancelled(void)
{
    if (InterruptPending && pthread_equal(pthread_self(), backend_thread))
        serve_interrupts();
    return pool.abandoned;
}

static void poll_interrupts(Runtime *runtime)
{
    CHECK_FOR_INTERRUPTS();
}

static void parallel_for(Runtime *runtime, int64_t count, int64_t grain, Task task, void *argument)
{
    pool_run(pool_for((Job *)runtime), runtime->workers,
             (PoolWork){count, grain, task, argument, serve_interrupts});
}

void jobs_init(void)
{
    backend_thread = pthread_self();
}

void job_begin_background(Job *job, int64 count, int64 grain, Task task, void *argument)
{
    pool_begin(pool_for(job), job->runtime.workers, (PoolWork){count, grain, task, argument});
}

void finish_background(void)
{
    pool_finish(&pool);
}

void job_offer_spare_work(Job *job, SpareTask task, void *argument)
{
    pool_offer(pool_for(job), job->runtime.workers, task, argument);
}

void withdraw_spare_work(void)
{
    pool_offer(&pool, 1, NULL, NULL);
}

static void report(Runtime *runtime, Phase phase, int iteration, double relative_error)
{
    progress_report(&((Job *)runtime)->progress, phase, iteration, relative_error);
}

static void acquire_blas(Runtime *runtime)
{
    if (!runtime->blas) {
        runtime->blas = blas_acquire(runtime->workers);
        ((Job *)runtime)->holds_blas = true;
    }
}

/* Runs when the job's context is deleted, so also after an error. */
static void clean_up(void *argument)
{
    Job *job = argument;

    if (job->uses_threads && --n_jobs_with_threads == 0)
        pool_stop(&pool);
    if (job->holds_blas)
        blas_release();
    progress_end(&job->progress);
    heap_end(&job->heap);
}

Job *job_create(MemoryContext parent, int workers)
{
    MemoryContext context = AllocSetContextCreate(parent, "nnmf", ALLOCSET_DEFAULT_SIZES);
    Job *job = MemoryContextAllocZero(context, sizeof(Job));

    job->runtime = (Runtime){
        .allocate = allocate,
        .release = release,
        .parallel_for = parallel_for,
        .poll = poll_interrupts,
        .cancelled = cancelled,
        .report = report,
        .acquire_blas = acquire_blas,
        .workers = workers,
        .kernels = kernels_fastest(),
    };
    job->heap = (Heap){
        .context = context, .limit = (size_t)max_memory_setting * 1024, .budget = &job->budget};
    dlist_init(&job->heap.mappings);
    job_on_end(job, clean_up, job);
    return job;
}

Job *job_create_part(const Job *whole)
{
    Job *part = job_create(whole->heap.context, whole->runtime.workers);

    heap_use_budget(&part->heap, whole->heap.budget);
    part->heap.is_lasting = whole->heap.is_lasting;
    part->progress = whole->progress;
    part->progress.borrowed = true;
    return part;
}

void job_move(Job *job, const Job *whole)
{
    MemoryContextSetParent(job->heap.context, whole->heap.context);
    heap_use_budget(&job->heap, whole->heap.budget);
    job->heap.limit = whole->heap.limit;
}

void job_delete(Job *job)
{
    MemoryContextDelete(job->heap.context);
}

Datum job_run(Datum (*body)(Job *job, FunctionCallInfo fcinfo), FunctionCallInfo fcinfo)
{
    MemoryContext caller = CurrentMemoryContext;
    Job *job = job_create(caller, allowed_threads());
    volatile Datum result = 0;

    PG_TRY();
    {
        result = body(job, fcinfo);
    }
    PG_FINALLY();
    {
        /* An error may come from inside a context that is about to go. */
        MemoryContextSwitchTo(caller);
        job_delete(job);
    }
    PG_END_TRY();
    return result;
}

void job_on_end(Job *job, MemoryContextCallbackFunction function, void *argument)
{
    MemoryContextCallback *callback = MemoryContextAlloc(job->heap.context, sizeof(*callback));

    *callback = (MemoryContextCallback){.func = function, .arg = argument};
    MemoryContextRegisterResetCallback(job->heap.context, callback);
}
