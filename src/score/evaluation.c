#include "postgres.h"

#include "miscadmin.h"

#include "score/evaluation.h"
#include "util/arena.h"

static int32 label_number(Evaluation *self, const char *name)
{
    int32 number = interner_add_string(self->labels, name);

    RESERVE(self->runtime, self->by_label, self->room, number + 1);
    CHECK_FOR_INTERRUPTS();
    return number;
}

Evaluation evaluation_create(OpenModel *open, const SourceScoring *scoring)
{
    const Model *model = open->model;
    Runtime *runtime = &open->job->runtime;
    Evaluation self = {runtime,
                       model_voters(open, (int32)model->rules.neighbors, model->rules.metric),
                       .by_sets = model_has_label_sets(model),
                       .labels = interner_create(runtime, model->labels.n_names)};

    if (!has_column(scoring->layout.label))
        ereport(
            ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("source has no column \"label\" to compare with"),
            errhint("Give the right answers too: SELECT id, body, queue AS label FROM tickets."));
    self.spellings = label_names_create(runtime, scoring->layout.label_equality,
                                        model->labels.names, model->labels.n_names);
    for (int32 label = 0; label < model->labels.n_names; label++)
        (void)label_number(&self, model->labels.names[label]);
    return self;
}

static void add_sample(Evaluation *self, LabelSet truth, const Prediction *prediction)
{
    for (int32 i = 0; i < truth.count; i++) {
        bool is_right = label_set_has(prediction->labels, truth.members[i]);

        self->by_label[truth.members[i]].actual++;
        self->by_label[truth.members[i]].right += is_right;
        self->total.right += is_right;
    }
    for (int32 i = 0; i < prediction->labels.count; i++)
        self->by_label[prediction->labels.members[i]].predicted++;
    self->total.actual += truth.count;

    /* Where one label is owed, giving none is a wrong answer. */
    self->total.predicted += self->by_sets ? prediction->labels.count : 1;
    self->n_samples++;
}

void evaluation_add(void *evaluation, const ScoredBatch *batch)
{
    Evaluation *self = evaluation;
    const Dataset *dataset = batch->dataset;
    const Prediction *predictions = predict_labels(batch->runtime, &self->voters, &batch->scores);
    int32 *numbers = ALLOCATE(batch->runtime, int32, dataset->n_labels);
    int32 *members = ALLOCATE(batch->runtime, int32, dataset->n_labels);
    Targets targets = dataset_targets(dataset);

    for (int32 label = 0; label < dataset->n_labels; label++)
        if ((numbers[label] = label_names_add(self->spellings, dataset->label_names[label], 1)) ==
            interner_count(self->labels))
            (void)label_number(self, dataset->label_names[label]);
    for (int32 j = 0; j < batch->scores.values.count; j++) {
        CHECK_FOR_INTERRUPTS();
        if (dataset->labels[j] == NO_LABEL)
            continue;

        LabelSet own = target_labels(&targets, j), truth = {own.count, members};

        for (int32 i = 0; i < own.count; i++)
            members[i] = numbers[own.members[i]];
        add_sample(self, truth, &predictions[j]);
        if (self->mistakes)
            mistakes_add(self->mistakes, truth, &predictions[j], dataset, j);
    }
}
