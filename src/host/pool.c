#include "host/pool.h"

#include <sched.h>
#include <signal.h>

/* Waking a thread takes as long as a small update, so it yields for a while before it sleeps. */
#define YIELDS_BEFORE_SLEEP 200

static void announce(Pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static void wait_until(Pool *pool, bool (*holds)(Pool *, unsigned), unsigned round)
{
    for (int yields = 0; yields < YIELDS_BEFORE_SLEEP; yields++) {
        if (holds(pool, round))
            return;
        sched_yield();
    }
    pthread_mutex_lock(&pool->lock);
    while (!holds(pool, round))
        pthread_cond_wait(&pool->changed, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static bool round_is_over(Pool *pool, unsigned round)
{
    return pool->round != round || pool->stopping;
}

static bool helpers_are_idle(Pool *pool, unsigned round)
{
    return pool->n_working == 0;
}

static void run_ranges(const PoolWork *work, _Atomic int64_t *next, int worker)
{
    do {
        int64_t first = atomic_fetch_add(next, work->grain);

        if (first >= work->count)
            return;
        work->task(work->argument, first, smaller(first + work->grain, work->count), worker);
    } while (!work->interrupted());
}

static void *help(void *argument)
{
    Pool *pool = argument;
    int worker = ++pool->n_named;

    while (!pool->stopping) {
        unsigned round = pool->round;

        /* Counted before it looks, so the work cannot change under a helper that comes late. */
        pool->n_working++;
        if (pool->open && worker < pool->workers)
            run_ranges(&pool->work, &pool->next, worker);
        if (--pool->n_working == 0)
            announce(pool);
        wait_until(pool, round_is_over, round);
    }
    return NULL;
}

/* Results do not depend on the thread count, so it makes do with the threads that it can get. */
static void start_helpers(Pool *pool, int workers)
{
    sigset_t all, previous;

    if (!pool->started) {
        pthread_mutex_init(&pool->lock, NULL);
        pthread_cond_init(&pool->changed, NULL);
        pool->started = true;
        pool->stopping = false;
        pool->n_named = 0;
    }
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    while (pool->n_helpers < workers - 1 &&
           pthread_create(&pool->helpers[pool->n_helpers], NULL, help, pool) == 0)
        pool->n_helpers++;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static bool needs_helpers(int workers, const PoolWork *work)
{
    return workers > 1 && work->count - work->first > work->grain;
}

void pool_begin(Pool *pool, int workers, PoolWork work)
{
    pool_finish(pool);
    pool->work = work;
    pool->workers = workers;
    pool->next = work.first;
    pool->unfinished = true;
    if (!needs_helpers(workers, &work))
        return;
    if (pool->n_helpers < workers - 1)
        start_helpers(pool, workers);
    pool->open = true;
    pool->round++;
    announce(pool);
}

void pool_finish(Pool *pool)
{
    if (!pool->unfinished)
        return;
    pool->unfinished = false;
    run_ranges(&pool->work, &pool->next, 0);
    if (atomic_exchange(&pool->open, false))
        wait_until(pool, helpers_are_idle, 0);
}

int64_t pool_run(Pool *pool, int workers, PoolWork work)
{
    _Atomic int64_t next = work.first;

    /* Small work leaves the pool alone, so it does not wait for what was begun there. */
    if (!needs_helpers(workers, &work)) {
        run_ranges(&work, &next, 0);
        return next;
    }
    pool_begin(pool, workers, work);
    pool_finish(pool);
    return pool->next;
}

void pool_stop(Pool *pool)
{
    pool_finish(pool);
    if (!pool->started)
        return;
    pool->stopping = true;
    announce(pool);
    while (pool->n_helpers > 0)
        pthread_join(pool->helpers[--pool->n_helpers], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    pool->started = false;
}
