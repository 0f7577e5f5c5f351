#include "postgres.h"

#include "catalog/versions.h"

#include "utils/snapmgr.h"

#include "score/open_model.h"
#include "train/training.h"
#include "train/update.h"
#include "util/cells.h"

/* A stretch of work as the owner, whose memory goes before the new version is checked. */
typedef struct OwnerRun {
    Job *job;
    Impersonation impersonation;
    instr_time start;
} OwnerRun;

static OwnerRun begin_run(Job *job, const NamedModel *named, const Recipe *recipe)
{
    require_current_snapshot(named);

    OwnerRun run = {job_create(job->heap.context, job->runtime.workers),
                    become_owner(named, recipe)};

    INSTR_TIME_SET_CURRENT(run.start);
    PushActiveSnapshot(GetTransactionSnapshot());
    return run;
}

/* Planning waits for the tables, and to an older snapshot a reloaded one looks empty. */
static Source *with_new_snapshot(Source *source)
{
    (void)source_plan(source);
    PopActiveSnapshot();
    PushActiveSnapshot(GetTransactionSnapshot());
    return source;
}

static NullableDatum end_run(const OwnerRun *run)
{
    instr_time elapsed;

    PopActiveSnapshot();
    become_caller(run->impersonation);
    job_delete(run->job);
    INSTR_TIME_SET_CURRENT(elapsed);
    INSTR_TIME_SUBTRACT(elapsed, run->start);
    return float_cell(INSTR_TIME_GET_DOUBLE(elapsed));
}

Version version_fit(Job *job, NamedModel *named, Recipe recipe, Version earlier, bool activate)
{
    OwnerRun run = begin_run(job, named, &recipe);
    Lineage lineage = {.is_refresh = true};

    if (earlier.exists)
        lineage.earlier =
            model_unpacked(model_open(run.job, earlier.model, NULL, SECTION(SUMMARY)));

    Source *source = with_new_snapshot(recipe_prepare(run.job, &recipe));
    FitPlan plan = plan_fit(source, &recipe.fit);
    Datum model = fit_source(source, &plan, earlier.exists ? &lineage : NULL);
    NullableDatum seconds = end_run(&run);

    return version_add(job, named, model, seconds, activate);
}

Version version_update(Job *job, NamedModel *named, Recipe recipe, Version earlier, bool activate)
{
    OwnerRun run = begin_run(job, named, &recipe);
    Source *source = with_new_snapshot(source_prepare(run.job, recipe.source));
    Datum model = update_from_source(model_open(run.job, earlier.model, NULL, SECTION(SUMMARY)),
                                     source, recipe.fit.options);
    NullableDatum seconds = end_run(&run);

    return model ? version_add(job, named, model, seconds, activate) : earlier;
}
