/* The thread pool and the ranking. */
#include <sched.h>
#include <setjmp.h>
#include <signal.h>

#include "core/data/ranking.h"
#include "harness.h"

#define ITEMS 1000
#define WORKERS 4

static atomic_int visits[ITEMS], arrived, unblocked, highest_worker;

static void visit(void *argument, int64_t first, int64_t end, int worker)
{
    for (int64_t i = first; i < end; i++)
        visits[i]++;
}

/* Holds each worker until all have come, so that every thread takes part. */
static void inspect_mask(void *argument, int64_t first, int64_t end, int worker)
{
    sigset_t mask;

    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    unblocked +=
        !sigismember(&mask, SIGINT) || !sigismember(&mask, SIGALRM) || !sigismember(&mask, SIGUSR1);
    arrived++;
    while (arrived < WORKERS)
        sched_yield();
}

static void note_worker(void *argument, int64_t first, int64_t end, int worker)
{
    if (worker > highest_worker)
        highest_worker = worker;
}

static Pool pool;
static jmp_buf unwind;
static atomic_int n_running;

/* Helpers stay until the work is abandoned, so the caller can only get out while it waits. */
static void linger(void *argument, int64_t first, int64_t end, int worker)
{
    n_running++;
    while (worker == 0 ? n_running < 2 : !pool.abandoned)
        sched_yield();
    n_running--;
}

static void unwind_when_waiting(void)
{
    if (pool.open)
        return;
    pool_abandon(&pool);
    longjmp(unwind, 1);
}

static bool all_visited(int times)
{
    bool all = true;

    for (int i = 0; i < ITEMS; i++)
        all &= atomic_exchange(&visits[i], 0) == times;
    return all;
}

static atomic_int n_spare;

static bool visit_spare(void *argument)
{
    n_running++;
    sched_yield();
    n_running--;
    return ++n_spare < *(const int *)argument;
}

static void test_spare_work(void)
{
    int enough = 100, endless = INT32_MAX;
    bool stops = true;

    pool_offer(&pool, WORKERS, visit_spare, &enough);
    while (n_spare < enough)
        sched_yield();
    for (int round = 0; round < 200; round++) {
        pool_offer(&pool, WORKERS, visit_spare, &endless);
        pool_run(&pool, WORKERS, (PoolWork){ITEMS, 7, visit});
        pool_offer(&pool, WORKERS, NULL, NULL);
        stops &= n_running == 0;
    }
    check(all_visited(200) && stops,
          "spare work holds up no other, and has stopped once it is withdrawn");
    pool_offer(&pool, WORKERS, visit_spare, &endless);
    pool_stop(&pool);
    pool_offer(&pool, WORKERS, NULL, NULL);
}

static void test_pool(void)
{
    for (int round = 0; round < 3000; round++) {
        pool_run(&pool, WORKERS, (PoolWork){ITEMS, 1 + round % 600, visit});
        if (round % 500 == 0)
            pool_stop(&pool);
    }
    check(all_visited(3000), "each item is visited once in every round, across restarts");

    if (setjmp(unwind) == 0)
        pool_run(&pool, WORKERS, (PoolWork){ITEMS, 1, linger, NULL, unwind_when_waiting});
    check(n_running == 0, "a caller that waits for helpers polls, and can make them give up");

    pool_run(&pool, WORKERS, (PoolWork){WORKERS, 1, inspect_mask});
    check(unblocked == 1, "only the caller's thread can receive signals");

    for (int round = 0; round < 500; round++) {
        pool_begin(&pool, 1 + round % WORKERS, (PoolWork){ITEMS, 7, visit});
        if (round % 3 == 0)
            pool_finish(&pool);
    }
    pool_finish(&pool);
    check(all_visited(500), "work that was begun is finished, at the latest by the next");

    for (int round = 0; round < 500; round++)
        pool_run(&pool, 2, (PoolWork){ITEMS, 1, note_worker});
    check(highest_worker <= 1, "helpers that the work has no memory for stay out");

    pool_stop(&pool);
    check(pool.n_helpers == 0, "stopping joins every thread");
}

static void test_ranking(int32_t capacity)
{
    static Ranked items[2 * ITEMS];
    Ranking ranking = {items, capacity};
    double values[ITEMS];
    bool right = true;

    for (int32_t i = ITEMS - 1; i >= 0; i--)
        ranking_offer(&ranking, values[i] = floor(draw(0, 50)), i);
    ranking_sort(&ranking);
    for (int32_t place = 0; place < ranking.count; place++) {
        int32_t better = 0;

        for (int32_t i = 0; i < ITEMS; i++)
            better += values[i] > items[place].value ||
                      (values[i] == items[place].value && i < items[place].index);
        right &= better == place;
    }
    check(right && ranking.count == smaller(capacity, ITEMS), "the best %d, ties by index",
          capacity);
}

int main(void)
{
    test_pool();
    test_spare_work();
    test_ranking(0);
    test_ranking(1);
    test_ranking(37);
    test_ranking(2 * ITEMS);
    return checks_done();
}
