#include "postgres.h"

#include "miscadmin.h"

#include "scan/stages/stage.h"

const StageSpec *const stages[N_STAGES] = {
    [STAGE_OVERVIEW] = &overview_stage,   [STAGE_COUNTING] = &counting_stage,
    [STAGE_CLASSES] = &classes_stage,     [STAGE_SOLVING] = &solving_stage,
    [STAGE_MEASURING] = &measuring_stage,
};

void refuse_changed_source(void)
{
    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("source changed between passes"),
            errhint("A scan runs the query many times, so it must give the same rows each time. "
                    "Give TABLESAMPLE a REPEATABLE seed."));
}

void batch_conform(Runtime *runtime, const PreparedRequest *prepared, Dataset *batch)
{
    int32 n_features = batch->matrix.n_features;

    if (batch->matrix.dense && n_features > 0 && n_features != prepared->features.count)
        refuse_changed_source();
    dataset_conform(runtime, batch, &prepared->features, &prepared->request.rules);

    const Summing *summing = &prepared->request.summing;

    for (int32 j = 0; summing->lows && j < batch->matrix.n_samples; j++) {
        Sample *sample = &batch->matrix.samples[j];

        for (int32 i = 0; i < sample->count; i++)
            sample_set_value(
                sample, i,
                fmax(summing->lows[sample_feature(sample, i)],
                     fmin(summing->highs[sample_feature(sample, i)], sample_value(sample, i))));
        CHECK_FOR_INTERRUPTS();
    }
}

Targets batch_targets(Runtime *runtime, const PreparedRequest *prepared, const Dataset *batch)
{
    const Request *request = &prepared->request;
    int32 *numbers = ALLOCATE(runtime, int32, batch->n_labels);

    for (int32 own = 0; own < batch->n_labels; own++) {
        int32 label = label_names_add(prepared->labels, batch->label_names[own], 1);

        /* A label that the overview did not see counts as none. */
        numbers[own] = label < request->frame.n_labels ? label : NO_LABEL;
        CHECK_FOR_INTERRUPTS();
    }

    Targets targets = targets_renumbered(runtime, dataset_targets(batch), batch->matrix.n_samples,
                                         numbers, request->frame.n_labels);

    for (int32 j = 0; request->held_part > 0 && j < batch->matrix.n_samples; j++)
        if (draw_of(batch->ids[j], request->seed) <= request->held_part)
            targets.classes[j] = NO_LABEL;
    return targets;
}
