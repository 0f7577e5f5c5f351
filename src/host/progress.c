/*
 * Extensions have no progress command, so this borrows COPY's, in slots that COPY does not use.
 * That needs no preloading, and the server hides the values from other roles. The view
 * nnmf.progress reads these slots by number.
 */
#include "postgres.h"

#include <math.h>

#include "pgstat.h"

#include "host/progress.h"

enum { SLOT_MARK = 15, SLOT_PHASE, SLOT_SAMPLES, SLOT_ITERATION, SLOT_ERROR };

#define MARK 0x6E6E6D66 /* "nnmf" */
#define ERROR_UNIT 1e15
#define NO_ERROR (-1)

/* With verbose, each of the first iterations gets a notice, and later only multiples of this. */
#define NOTICE_INTERVAL 10

static const char *const phase_names[] = {"reading", "starting", "solving", "projecting"};

/*
 * Starts a report unless one is running, and returns whether the running one is nnmf's. Every
 * update calls it, because an exception block in the source clears the slots.
 */
static bool claim_slots(void)
{
    if (MyBEEntry->st_progress_command == PROGRESS_COMMAND_INVALID) {
        pgstat_progress_start_command(PROGRESS_COMMAND_COPY, InvalidOid);
        pgstat_progress_update_multi_param(2, (const int[]){SLOT_MARK, SLOT_ERROR},
                                           (const int64[]){MARK, NO_ERROR});
    }
    return MyBEEntry->st_progress_param[SLOT_MARK] == MARK;
}

void progress_begin(Progress *progress, bool verbose)
{
    progress->verbose = verbose;
    INSTR_TIME_SET_CURRENT(progress->start);
    /* A COPY, a CREATE INDEX or an outer fit keeps its own report. */
    progress->holds_slots =
        MyBEEntry && MyBEEntry->st_progress_command == PROGRESS_COMMAND_INVALID && claim_slots();
}

void progress_samples(const Progress *progress, int64 samples)
{
    if (progress->holds_slots && claim_slots())
        pgstat_progress_update_param(SLOT_SAMPLES, samples);
}

static void notify(const Progress *progress, Phase phase, int iteration, double relative_error)
{
    instr_time elapsed;

    INSTR_TIME_SET_CURRENT(elapsed);
    INSTR_TIME_SUBTRACT(elapsed, progress->start);
    if (isnan(relative_error))
        ereport(NOTICE,
                errmsg("nnmf: %s, %.3f s", phase_names[phase], INSTR_TIME_GET_DOUBLE(elapsed)));
    else
        ereport(NOTICE,
                errmsg("nnmf: %s, iteration %d, relative error %.6g, %.3f s", phase_names[phase],
                       iteration, relative_error, INSTR_TIME_GET_DOUBLE(elapsed)));
}

void progress_report(const Progress *progress, Phase phase, int iteration, double relative_error)
{
    int64 error = relative_error < 1000 ? (int64)(relative_error * ERROR_UNIT) : NO_ERROR;

    if (progress->holds_slots && claim_slots())
        pgstat_progress_update_multi_param(3, (const int[]){SLOT_PHASE, SLOT_ITERATION, SLOT_ERROR},
                                           (const int64[]){phase, iteration, error});
    if (progress->verbose &&
        (phase != PHASE_SOLVING || iteration < NOTICE_INTERVAL || iteration % NOTICE_INTERVAL == 0))
        notify(progress, phase, iteration, relative_error);
}

void progress_end(Progress *progress)
{
    if (progress->holds_slots && !progress->borrowed)
        pgstat_progress_end_command();
    progress->holds_slots = false;
}
