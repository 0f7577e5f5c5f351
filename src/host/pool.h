/* Worker threads that receive no signals. Plain POSIX, so it is tested without a server. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/runtime.h"

#define MAX_THREADS 64

typedef struct PoolWork {
    int64_t count, grain;
    Task task;
    void *argument;
    /*
     * Optional. The caller's thread calls it between ranges and while it waits for the others. It
     * may unwind, once it has called pool_abandon.
     */
    void (*poll)(void);
} PoolWork;

/* Does a little of some work that can wait, and returns whether there may be more. */
typedef bool (*SpareTask)(void *argument);

/* All zero is a stopped pool. */
typedef struct Pool {
    bool started;
    int n_helpers;
    pthread_t helpers[MAX_THREADS];
    pthread_mutex_t lock;
    pthread_cond_t changed;

    atomic_int n_named;   /* hands out worker numbers */
    atomic_uint round;    /* rises with each piece of work */
    atomic_bool open;     /* helpers may join in */
    atomic_int n_working; /* helpers that have joined in */
    atomic_bool stopping, abandoned;
    bool unfinished; /* between pool_begin and pool_finish */
    int workers;     /* that the work has memory for */
    PoolWork work;
    _Atomic int64_t next;
    _Atomic(SpareTask) spare;
    void *spare_argument;
    atomic_int n_sparing; /* helpers that may be in the spare task */
} Pool;

/* Runs all ranges: on the calling thread, as worker 0, and on up to workers − 1 others. */
void pool_run(Pool *pool, int workers, PoolWork work);

/* Lets the helpers start while the caller does something else. It finishes earlier work first. */
void pool_begin(Pool *pool, int workers, PoolWork work);

/* Does the rest of pool_run for the work that was begun, if there is any. */
void pool_finish(Pool *pool);

/* Drops the rest of work that polls, and waits for the tasks that are running to give up. */
void pool_abandon(Pool *pool);

/*
 * Gives the helpers something to do whenever they have no other work. It may never be done. The
 * earlier task is no longer running once this returns, so NULL withdraws it.
 */
void pool_offer(Pool *pool, int workers, SpareTask task, void *argument);

/* Joins the threads. */
void pool_stop(Pool *pool);
