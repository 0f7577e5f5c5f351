/* The back end that reads the source once for each pass, and never holds all of it. */
#include "postgres.h"

#include <math.h>

#include "scan/message.h"
#include "scan/stages/stage.h"
#include "train/folds.h"
#include "train/scanning.h"

/* What a pass needs for each weight of the basis, and for the rows that it reads. */
#define BYTES_PER_WEIGHT 60
#define BYTES_FOR_ROWS ((int64)16 << 20)

/* Words stay between passes only beside so many times that, for spare components and a solver's
 * state. */
#define ROOM_BESIDE_WORDS 4

void end_pass(Stream *stream)
{
    Scanning *self = (Scanning *)stream;

    if (self->pass)
        job_delete(self->pass);
    self->pass = NULL;
}

Runtime *begin_pass(Scanning *self)
{
    end_pass(&self->stream);
    self->pass = job_create_part(self->job);
    return &self->pass->runtime;
}

Request request_for(const Scanning *self, Stage stage)
{
    Request request = self->query.request;

    request.frame.stage = stage;
    return request;
}

Request request_with_labels(const Scanning *self, Stage stage)
{
    Request request = request_for(self, stage);

    request.frame.n_labels = self->drawn->n_labels;
    request.label_names = self->drawn->label_names;
    return request;
}

/* Counts may differ on shards, which keep no snapshot, and in term tables, where they depend on the
 * batches. */
Summary pass_again(Scanning *self, Job *job, Request request)
{
    Summary summary = pass_query_run(&self->query, job, request);
    bool is_exact = !self->query.by_shard && !self->query.is_term_table;

    if (summary.total_weight == 0 || (is_exact && summary.n_samples != self->options->n_samples))
        refuse_changed_source();
    return summary;
}

static const Sums *take_sums(Scanning *self, Request request)
{
    self->latest = pass_again(self, self->pass, request);
    if (self->latest.n_nonzeros == 0)
        refuse_changed_source();
    return &self->latest.sums;
}

/* Runs the pass that a family asks for. */
static const Sums *run_pass(Stream *stream, Pass pass)
{
    Scanning *self = (Scanning *)stream;
    Runtime *runtime = begin_pass(self);
    Stage stage = !pass.family         ? STAGE_CLASSES
                  : pass.only_measures ? STAGE_MEASURING
                                       : STAGE_SOLVING;
    Request request = pass.family && pass.family->reconstructs ? request_for(self, stage)
                                                               : request_with_labels(self, stage);

    request.frame.rank = pass.family ? pass.learned->basis.values.rank : request.frame.n_labels;
    request.summing = stream->summing;
    request.held_part = self->plan.held_part;
    if (pass.family) {
        request.adder = pass.family;
        request.family = pass.learned->family;
        request.basis = basis_pack(runtime, &pass.learned->basis);
        request.state = pass.learned->state;
    }
    if (pass.family && pass.uses_up)
        basis_release(stream->runtime, &pass.learned->basis);
    return take_sums(self, request);
}

/* Each feature's sum over all samples, which normalised-cut weighting needs. */
static double *total_features(Scanning *self)
{
    Runtime *runtime = &self->job->runtime;
    Request request = request_for(self, STAGE_CLASSES);
    double *totals = ALLOCATE(runtime, double, request.frame.n_features);

    request.frame.rank = 1;
    runtime->report(runtime, PHASE_READING, 3, NAN);
    (void)begin_pass(self);

    const Sums *sums = take_sums(self, request);

    for (int32 i = 0; i < request.frame.n_features; i++)
        totals[i] = factor_get(&sums->products, i, 0);
    end_pass(&self->stream);
    return totals;
}

/* Frees the drawn samples, unless they hold the model's examples. */
static void drop_drawn(Stream *stream)
{
    Scanning *self = (Scanning *)stream;

    if (self->plan.n_examples == 0) {
        job_delete(self->counting);
        self->drawn->matrix.n_samples = 0;
    }
}

/* The start is a fit in memory. */
static Learned start_from_drawn(Stream *stream, StartFunction function, int rank)
{
    Training *training = ((Scanning *)stream)->training;
    Job *part = job_create_part(training->job);
    Runtime *scratch = &part->runtime;
    MatrixSummary summary = matrix_summarize(scratch, &training->dataset.matrix);
    Options options = options_for_start(&training->options);

    options.rank = rank;

    Fitting drawn = training_fitting(training, &options, &summary);

    drawn.settings.is_updatable = false;
    if (training->keeps_edit)
        drawn.settings.max_iterations = 1;
    scratch->report(scratch, PHASE_STARTING, 0, NAN);
    scratch->report = report_nothing;

    Learned start = function(stream, scratch, &drawn);

    job_delete(part);
    factor_release(stream->runtime, &training->earlier);
    drop_drawn(stream);
    return start;
}

/* Copies the drawn samples that no pass will learn to the stream, and takes their labels from the
 * others. */
static Targets hold_out(Scanning *self, Targets targets)
{
    Runtime *runtime = &self->job->runtime;
    const Dataset *drawn = self->drawn;
    Stream *stream = &self->stream;
    int32 count = drawn->matrix.n_samples, *kept = ALLOCATE(runtime, int32, count),
          numbers[MAX_RANK];

    for (int32 j = 0; j < count; j++)
        kept[j] = draw_of(drawn->ids[j], self->options->seed) <= self->plan.held_part;
    for (int32 label = 0; label < targets.n_labels; label++)
        numbers[label] = label;

    Dataset held = dataset_part(runtime, drawn, kept, true, true);

    stream->held = held.matrix;
    stream->held_targets = targets_renumbered(runtime, dataset_targets(&held),
                                              held.matrix.n_samples, numbers, targets.n_labels);
    for (int32 j = 0; j < count; j++)
        kept[j] = kept[j] ? NO_LABEL : targets.classes[j];
    targets.classes = kept;
    return targets;
}

static Fit fit_drawn(Stream *stream, const Fitting *fitting)
{
    Runtime *runtime = stream->runtime;
    void (*report)(Runtime *, Phase, int, double) = runtime->report;
    Fitting others = *fitting;

    others.targets = hold_out((Scanning *)stream, fitting->targets);
    runtime->report(runtime, PHASE_STARTING, 0, NAN);
    runtime->report = report_nothing;

    Fit fit = others.family->fit(runtime, &others);

    runtime->report = report;
    drop_drawn(stream);
    return fit;
}

static int64 room_for_weights(const Training *training)
{
    return (int64)heap_room(&training->job->heap) - BYTES_FOR_ROWS;
}

/* What each component adds to a pass. */
static int64 bytes_per_component(const Training *training)
{
    return BYTES_PER_WEIGHT * (int64)(training->weights.n_features + MAX_RANK);
}

/* The largest rank whose sums fit in memory and in a message. */
static int affordable_rank(const Training *training)
{
    return (int)Min(MAX_RANK, Min(room_for_weights(training), MAX_MESSAGE_BYTES) /
                                  bytes_per_component(training));
}

static Fit fit(Training *training)
{
    Scanning *self = training->scan;
    Runtime *runtime = &self->job->runtime;
    Options *options = self->options;
    MatrixSummary drawn = matrix_summarize(runtime, &self->drawn->matrix);
    Fitting fitting = training_fitting(training, options, &drawn);
    Summing *summing = &self->stream.summing;

    check_message_size((int64)sizeof(double) * (training->weights.n_features + options->rank) *
                       options->rank);
    summing->totals = fitting.settings.ncw ? total_features(self) : NULL;
    summing->steering = fitting.settings.steering;
    self->stream = (Stream){runtime,
                            options->n_samples,
                            training->weights.total_weight,
                            *summing,
                            affordable_rank(training),
                            run_pass,
                            start_from_drawn,
                            drop_drawn,
                            end_pass,
                            fit_drawn,
                            .has_drawn_all = self->plan.fractions[0] >= 1};

    self->query.words =
        (KeptWords){self->job, room_for_weights(training) -
                                   ROOM_BESIDE_WORDS * (options->rank + ROOM_BESIDE_WORDS) *
                                       bytes_per_component(training)};

    Fit fitted = fitting.family->fit_by_scan(runtime, &self->stream, &fitting);
    const Summary *last = &self->latest;

    /* The last pass has measured the whole matrix. */
    options->n_samples = last->n_samples;
    training->summary = (MatrixSummary){last->n_nonzeros, last->n_empty_samples,
                                        .norm = sqrt(last->sums.squared_norm) * summing->unit};
    require_nonzeros(training->summary.norm > 0);
    end_pass(&self->stream);
    if (self->query.words.vocabulary)
        job_delete(self->query.words.vocabulary->memory);
    return fitted;
}

const BackEnd scan_back_end = {prepare_scan, fit};
