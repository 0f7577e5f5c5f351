#include "host/pool.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

/* Waking a thread takes as long as a small update, so it yields for a while before it sleeps. */
#define YIELDS_BEFORE_SLEEP 200

#define NANOSECONDS_BETWEEN_POLLS 20000000
#define NANOSECONDS_PER_SECOND 1000000000

/* Wakes every thread that sleeps in wait_until. */
static void announce(Pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static void sleep_briefly(Pool *pool)
{
    struct timespec deadline;

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += NANOSECONDS_BETWEEN_POLLS;
    deadline.tv_sec += deadline.tv_nsec / NANOSECONDS_PER_SECOND;
    deadline.tv_nsec %= NANOSECONDS_PER_SECOND;
    pthread_cond_timedwait(&pool->changed, &pool->lock, &deadline);
}

/*
 * Yields and then sleeps until the condition holds. With a poll, it wakes now and then to call it.
 */
static void wait_until(Pool *pool, bool (*holds)(Pool *, unsigned), unsigned round,
                       void (*poll)(void))
{
    for (int yields = 0; !holds(pool, round); yields += yields < YIELDS_BEFORE_SLEEP) {
        if (yields < YIELDS_BEFORE_SLEEP) {
            sched_yield();
            continue;
        }
        pthread_mutex_lock(&pool->lock);
        if (poll && !holds(pool, round))
            sleep_briefly(pool);
        else if (!holds(pool, round))
            pthread_cond_wait(&pool->changed, &pool->lock);
        pthread_mutex_unlock(&pool->lock);
        if (poll)
            poll();
    }
}

static bool round_is_over(Pool *pool, unsigned round)
{
    return pool->round != round || pool->stopping;
}

static bool helpers_are_idle(Pool *pool, unsigned round)
{
    return pool->n_working == 0;
}

/* Takes ranges until none is left. Which thread gets which is a matter of chance. */
static void run_ranges(const PoolWork *work, _Atomic int64_t *next, int worker)
{
    for (int64_t first; (first = atomic_fetch_add(next, work->grain)) < work->count;) {
        work->task(work->argument, first, smaller(first + work->grain, work->count), worker);
        if (worker == 0 && work->poll)
            work->poll();
    }
}

static bool do_spare_work(Pool *pool)
{
    pool->n_sparing++;

    SpareTask task = pool->spare;
    bool has_more = task && task(pool->spare_argument);

    pool->n_sparing--;
    return has_more;
}

/* A helper's whole life: it joins in each round of work, until the pool stops. */
static void *help(void *argument)
{
    Pool *pool = argument;
    int worker = ++pool->n_named;

    while (!pool->stopping) {
        unsigned round = pool->round;

        /* A helper is counted before it looks, so the work cannot change under a late one. */
        pool->n_working++;
        if (pool->open && worker < pool->workers)
            run_ranges(&pool->work, &pool->next, worker);
        if (--pool->n_working == 0)
            announce(pool);
        while (!round_is_over(pool, round) && do_spare_work(pool))
            continue;
        wait_until(pool, round_is_over, round, NULL);
    }
    return NULL;
}

/*
 * Threads inherit a mask that blocks all signals, which are for the backend alone. Results do not
 * depend on the thread count, so the pool makes do with the threads that it can get.
 */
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
    return workers > 1 && work->count > work->grain;
}

void pool_begin(Pool *pool, int workers, PoolWork work)
{
    pool_finish(pool);
    pool->work = work;
    pool->workers = workers;
    pool->next = 0;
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
    run_ranges(&pool->work, &pool->next, 0);
    if (atomic_exchange(&pool->open, false))
        wait_until(pool, helpers_are_idle, 0, pool->work.poll);
    pool->unfinished = false;
}

void pool_abandon(Pool *pool)
{
    if (!pool->unfinished || !pool->work.poll)
        return;
    pool->next = pool->work.count;
    pool->open = false;
    pool->abandoned = true;
    wait_until(pool, helpers_are_idle, 0, NULL);
    pool->abandoned = false;
    pool->unfinished = false;
}

void pool_run(Pool *pool, int workers, PoolWork work)
{
    _Atomic int64_t next = 0;

    /* Small work leaves the pool alone, so it does not wait for what was begun there. */
    if (needs_helpers(workers, &work)) {
        pool_begin(pool, workers, work);
        pool_finish(pool);
    } else {
        run_ranges(&work, &next, 0);
    }
}

void pool_offer(Pool *pool, int workers, SpareTask task, void *argument)
{
    pool->spare = NULL;
    while (pool->n_sparing > 0)
        sched_yield();
    if (!task || workers == 1)
        return;
    if (pool->n_helpers < workers - 1)
        start_helpers(pool, workers);
    pool->spare_argument = argument;
    pool->spare = task;
    pool->round++;
    announce(pool);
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
