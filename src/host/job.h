/* The core's Runtime in a backend: counted memory, threads, cancellation and progress. */
#pragma once

#include "fmgr.h"

#include "host/heap.h"
#include "host/pool.h"
#include "host/progress.h"

typedef struct Job {
    Runtime runtime;
    Heap heap;
    Budget budget; /* of the job and its parts */
    bool uses_threads, holds_blas;
    Progress progress;
} Job;

/* Notes which thread is the backend's. The library calls it once, when it loads. */
void jobs_init(void);

/* A job lives in a memory context of its own, and deleting that gives back all that it holds. */
Job *job_create(MemoryContext parent, int workers);

/* A part is a step whose memory can all go at once. It shares the whole's budget and progress. */
Job *job_create_part(const Job *whole);

/* Makes a job that has no parts end with another one, and count in that one's budget. */
void job_move(Job *job, const Job *whole);

void job_delete(Job *job);

/* Runs an SQL function's body with a job that ends when it returns or fails. */
Datum job_run(Datum (*body)(Job *job, FunctionCallInfo fcinfo), FunctionCallInfo fcinfo);

/* Calls back when the job ends. */
void job_on_end(Job *job, MemoryContextCallbackFunction function, void *argument);

/*
 * Lets other threads start on the ranges while the backend goes on. The work cannot be cancelled,
 * so it must be short. Whoever owns its memory must call finish_background before freeing it.
 */
void job_begin_background(Job *job, int64 count, int64 grain, Task task, void *argument);
/* Does what is left of the work in the background, and waits for the other threads. */
void finish_background(void);

/* As pool_offer. Whoever owns the task's memory must withdraw it before freeing that. */
void job_offer_spare_work(Job *job, SpareTask task, void *argument);
void withdraw_spare_work(void);
