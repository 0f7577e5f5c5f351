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

static void run_ranges(Pool *pool, int worker)
{
    const PoolWork work = pool->work;

    do {
        int64_t first = atomic_fetch_add(&pool->next, work.grain);

        if (first >= work.count)
            return;
        work.task(work.argument, first, smaller(first + work.grain, work.count), worker);
    } while (!work.interrupted());
}

static void *help(void *argument)
{
    Pool *pool = argument;
    int worker = ++pool->n_named;

    while (!pool->stopping) {
        unsigned round = pool->round;

        /* Counted before it looks, so the work cannot change under a helper that comes late. */
        pool->n_working++;
        if (pool->open)
            run_ranges(pool, worker);
        if (--pool->n_working == 0)
            announce(pool);
        wait_until(pool, round_is_over, round);
    }
    return NULL;
}

/* Results do not depend on the thread count, so it makes do with the threads that it can get. */
static void start(Pool *pool, int workers)
{
    sigset_t all, previous;

    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->started = true;
    pool->stopping = false;
    pool->n_named = 0;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    while (pool->n_helpers < workers - 1 &&
           pthread_create(&pool->helpers[pool->n_helpers], NULL, help, pool) == 0)
        pool->n_helpers++;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

int64_t pool_run(Pool *pool, int workers, PoolWork work)
{
    pool->work = work;
    pool->next = work.first;
    if (workers == 1 || work.count - work.first <= work.grain) {
        run_ranges(pool, 0);
        return pool->next;
    }
    if (!pool->started)
        start(pool, workers);
    pool->open = true;
    pool->round++;
    announce(pool);
    run_ranges(pool, 0);
    pool->open = false;
    wait_until(pool, helpers_are_idle, 0);
    return pool->next;
}

void pool_stop(Pool *pool)
{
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
