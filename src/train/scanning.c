/* The back end that reads the source once for each pass, and never holds all of it. */
#include "postgres.h"

#include <math.h>

#include "core/families/centroid/centroid.h"
#include "core/families/mixture/mixture.h"
#include "core/families/mixture/regrouping.h"
#include "core/fit/streaming.h"
#include "core/linalg/gram.h"
#include "input/numbers.h"
#include "scan/message.h"
#include "scan/query.h"
#include "scan/scanner.h"
#include "scan/stages/stage.h"
#include "train/options/table.h"
#include "train/scan_start.h"
#include "train/subsample.h"
#include "train/training.h"
#include "train/warnings.h"

/* A counter underrates its last entries, so it gets room for more than will stay. */
#define CANDIDATES_PER_FEATURE 3
#define FEWEST_CANDIDATES 50000

/* With fewer drawn samples than this, a mixture starts from some passes of a factorization. */
#define ENOUGH_PER_COMPONENT 1000
#define START_PASSES 12
#define START_TOLERANCE 1e-4

/* It then takes some steps with up to half as many more components, as far as memory allows. */
#define SPARE_PASSES 3
#define BYTES_PER_WEIGHT 60
#define BYTES_FOR_ROWS ((int64)16 << 20)

typedef struct Scanning {
    Job *job;
    const Layout *layout;
    Options *options;
    Dataset *drawn; /* with the features and labels of the whole source */
    PassQuery query;
    SubsamplePlan plan;
    Job *counting; /* holds the drawn samples */

    Job *pass;   /* holds the summary of the latest one */
    Stage stage; /* of the passes that project */
    Summary latest;
} Scanning;

static void end_pass(Scanning *self)
{
    if (self->pass)
        job_delete(self->pass);
    self->pass = NULL;
}

static Runtime *begin_pass(Scanning *self)
{
    end_pass(self);
    self->pass = job_create_part(self->job);
    return &self->pass->runtime;
}

static Request request_for(const Scanning *self, Stage stage)
{
    Request request = self->query.request;

    request.frame.stage = stage;
    return request;
}

/* Puts names in the order that a fit in memory gives them, with their counts. */
static NameCounts sort_counted(Runtime *runtime, const NameCounts *counted, Oid type)
{
    SortedKeys sorted = keys_sort_spelled(runtime, counted->names, counted->count, type);
    int64 *counts = ALLOCATE(runtime, int64, sorted.count);

    for (int32 i = 0; i < counted->count; i++)
        counts[sorted.positions[i]] = counted->counts[i];
    RELEASE(runtime, sorted.positions);
    return (NameCounts){sorted.count, sorted.names, counts};
}

static void take_overview(Scanning *self, int rank)
{
    Runtime *runtime = &self->job->runtime;
    Request request = request_for(self, STAGE_OVERVIEW);
    bool dense = self->layout->kind == KIND_DENSE;

    request.frame.capacity = smaller(
        MAX_INTERNED_KEYS / 2,
        larger(FEWEST_CANDIDATES, CANDIDATES_PER_FEATURE * self->options->pruning.max_features));
    runtime->report(runtime, PHASE_READING, 1, NAN);
    (void)begin_pass(self);

    Summary summary = pass_query_run(&self->query, self->pass, request);
    Overview *overview = &summary.overview;

    require_rows(summary.n_samples);
    require_samples(self->options, summary.n_samples);
    progress_samples(&self->job->progress, summary.n_samples);
    overview->features = sort_counted(runtime, &overview->features, self->layout->feature.type);
    overview->labels = sort_counted(runtime, &overview->labels, self->layout->label.type);
    end_pass(self);
    require_weight(summary.total_weight);
    options_settle(self->options, summary.n_samples, summary.total_weight,
                   overview->labels.count > 0);
    if (dense)
        require_nonzeros(summary.n_nonzeros);

    *self->drawn = (Dataset){
        .state = DATASET_TIDY,
        .kind = self->layout->kind,
        .matrix = {dense ? shape_size(&overview->shape) : overview->features.count, .dense = dense},
        .shape = dense ? overview->shape : (Shape){0},
        .feature_names = dense ? request.feature_names : overview->features.names,
        .words = overview->words,
        .label_names = overview->labels.names,
        .n_labels = overview->labels.count,
    };
    if (request.feature_names && self->drawn->matrix.n_features != request.frame.n_features)
        refuse_changed_source();
    rank = self->options->method->rank == RANK_OF_LABELS ? overview->labels.count : rank;
    check_rank_limit(rank);
    self->plan = subsample_plan(self->job, &summary, self->options, rank);
}

static void use_features(Scanning *self)
{
    self->query.request.frame.n_features = self->drawn->matrix.n_features;
    self->query.request.feature_names = self->drawn->feature_names;
}

static Request request_with_labels(const Scanning *self, Stage stage)
{
    Request request = request_for(self, stage);

    request.frame.n_labels = self->drawn->n_labels;
    request.label_names = self->drawn->label_names;
    return request;
}

static double largest_kept(const FeatureCounts *counting, const Weights *weights,
                           int32 n_candidates)
{
    double largest = 0;

    for (int32 i = 0; i < n_candidates; i++)
        if (!weights->numbers || weights->numbers[i] != NOT_FOUND)
            largest = fmax(largest, counting->largest[i]);
    return largest;
}

/* Shards need not keep a snapshot, and a term table's count can depend on where batches end. */
static Summary pass_again(Scanning *self, Job *job, Request request)
{
    Summary summary = pass_query_run(&self->query, job, request);
    bool is_exact = !self->query.by_shard && self->query.form != FORM_TERMS;

    if (summary.n_samples == 0 || (is_exact && summary.n_samples != self->options->n_samples))
        refuse_changed_source();
    return summary;
}

/* Leaves the drawn samples pruned and weighted. */
static Weights count_features(Scanning *self)
{
    Runtime *runtime = &self->job->runtime;

    use_features(self);

    Request request = request_with_labels(self, STAGE_COUNTING);

    request.frame.capacity = self->plan.capacity;
    request.fractions = self->plan.fractions;
    runtime->report(runtime, PHASE_READING, 2, NAN);
    self->counting = job_create_part(self->job);

    Summary summary = pass_again(self, self->counting, request);

    if (self->drawn->matrix.dense && summary.n_nonzeros == 0)
        refuse_changed_source();
    if (summary.counting.spellings)
        self->drawn->displays =
            copy_strings(runtime, summary.counting.spellings, request.frame.n_features);
    subsample_collect(runtime, &self->plan, &summary.counting.drawn, self->layout->id.type,
                      self->options->seed, self->drawn);

    Weights weights =
        dataset_weigh(self->job, self->drawn, &self->options->rules, self->options->pruning,
                      summary.counting.counts, summary.total_weight);

    use_features(self);
    self->query.request.idf = weights.idf;
    self->query.request.unit =
        weights.idf ? 1 : largest_kept(&summary.counting, &weights, request.frame.n_features);
    require_nonzeros(self->query.request.unit > 0);
    return weights;
}

void scan_prepare(Training *training)
{
    Job *job = training->job;
    Options *options = &training->options;
    Scanning *self = training->scan = ALLOCATE(&job->runtime, Scanning, 1);

    join_scan_budget(job);
    progress_begin(&job->progress, options->verbose);
    *self = (Scanning){
        .job = job, .layout = training->layout, .options = options, .drawn = &training->dataset};
    self->query =
        pass_query_prepare(training->source, self->layout, &options->rules, options->seed);
    take_overview(self, training->rank);
    options->pruning.standings =
        join_fixed_features(&job->runtime, options, training->lineage, self->drawn);
    training->weights = count_features(self);
}

/* The last pass has measured the whole matrix. */
static void end_scan(Training *training)
{
    Scanning *self = training->scan;
    const Summary *last = &self->latest;

    training->options.n_samples = last->n_samples;
    training->summary =
        (MatrixSummary){last->n_nonzeros, last->n_empty_samples,
                        .norm = sqrt(last->sums.squared_norm) * self->query.request.unit};
    require_nonzeros(training->summary.norm > 0);
    end_pass(self);
}

static void check_sums_size(const Training *training)
{
    check_message_size((int64)sizeof(double) * (training->weights.n_features + training->rank) *
                       training->rank);
}

static const Sums *take_sums(Scanning *self, Request request)
{
    self->latest = pass_again(self, self->pass, request);
    if (self->latest.n_nonzeros == 0)
        refuse_changed_source();
    return &self->latest.sums;
}

static const Sums *project_all(void *argument, const Basis *basis)
{
    Scanning *self = argument;
    Request request = request_for(self, self->stage);

    request.frame.rank = basis->values.rank;
    request.basis = basis_pack(begin_pass(self), basis);
    return take_sums(self, request);
}

static Stream stream_of(Scanning *self, Stage stage)
{
    self->stage = stage;
    return (Stream){project_all, self, {self->query.request.unit, self->query.request.totals}};
}

Fit scan_centroids(Training *training)
{
    Scanning *self = training->scan;
    Runtime *runtime = &self->job->runtime;
    Request request = request_with_labels(self, STAGE_CLASSES);
    Stream stream = stream_of(self, STAGE_MEASURING);

    check_sums_size(training);
    request.frame.rank = request.frame.n_labels;
    runtime->report(runtime, PHASE_SOLVING, 1, NAN);
    (void)begin_pass(self);

    const Sums *sums = take_sums(self, request);
    Fit fit = fit_stream_scores_only(
        runtime, &stream,
        centroid_of_sums(runtime, factor_copy(runtime, &sums->products), sums->strengths));

    end_scan(training);
    return fit;
}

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
    end_pass(self);
    return totals;
}

/* Once it has made the start, the subsample goes, unless it holds the examples. */
static void end_subsample(Training *training)
{
    Scanning *self = training->scan;

    training->norms = feature_norms(training);
    if (self->plan.n_examples == 0) {
        job_delete(self->counting);
        self->drawn->matrix.n_samples = 0;
    }
}

static Fit factorize(Training *training, SolveSettings settings)
{
    Scanning *self = training->scan;
    Basis start = scan_start(training, false);
    Stream stream = stream_of(self, STAGE_SOLVING);

    factor_release(&self->job->runtime, &training->earlier);
    end_subsample(training);
    return fit_stream(&self->job->runtime, &stream, start, &settings);
}

Fit scan_factors(Training *training)
{
    Scanning *self = training->scan;

    check_sums_size(training);
    if (self->options->sample_weighting == SAMPLES_NCW)
        self->query.request.totals = total_features(self);

    Fit fit = factorize(training, training_settings(training));

    end_scan(training);
    return fit;
}

/* A mixture hardly recovers from a start that has seen too little, as a factorization does. */
static int rank_with_spares(const Training *training)
{
    int64 n_features = training->weights.n_features;
    int64 affordable =
        Min((int64)heap_room(&training->job->heap) - BYTES_FOR_ROWS, MAX_MESSAGE_BYTES) /
        BYTES_PER_WEIGHT / (n_features + MAX_RANK);
    int64 wanted = Min(MAX_RANK, training->rank + training->rank / 2);
    bool is_free = !training->lineage && training->guidance.steering.count < training->rank;

    return is_free ? (int)Max(training->rank, Min(wanted, Min(affordable, n_features)))
                   : training->rank;
}

/* A mixture hardly recovers from a start that has seen too little, as a factorization does. */
static Basis start_from_all(Training *training, const MatrixSummary *drawn)
{
    Scanning *self = training->scan;
    Runtime *runtime = &self->job->runtime;
    Decision decision = mixture_decision(runtime, &self->drawn->matrix, drawn);
    bool continues = has_all_components(training->masses, training->rank);
    int rank = training->rank;

    training->rank = rank_with_spares(training);

    SolveSettings settings = training_settings(training);

    settings.tolerance = START_TOLERANCE;
    settings.max_iterations = START_PASSES;
    if (continues)
        end_subsample(training);

    Basis guide = continues
                      ? mixture_of_earlier(runtime, &training->earlier, training->masses, decision)
                      : factorize(training, settings).basis;
    Stream stream = stream_of(self, STAGE_MIXING);
    const Sums *sums = project_all(self, &guide);
    double sizes[MAX_RANK];

    for (int pass = 0; training->rank > rank && pass < SPARE_PASSES; pass++) {
        basis_release(runtime, &guide);
        guide = mixture_of_sums(runtime, factor_copy(runtime, &sums->products), sums->strengths,
                                stream.scaling.unit, decision, &settings.steering);
        sums = project_all(self, &guide);
    }
    if (!continues)
        basis_release(runtime, &guide);
    memcpy(sizes, sums->strengths, sizeof(double) * training->rank);
    training->rank = rank;
    return mixture_of_sums(
        runtime, regrouping_merge(runtime, &sums->products, sizes, settings.steering.count, rank),
        sizes, stream.scaling.unit, decision, &settings.steering);
}

Fit scan_mixture(Training *training)
{
    Scanning *self = training->scan;
    Runtime *runtime = &self->job->runtime;
    MatrixSummary drawn = matrix_summarize(runtime, &self->drawn->matrix);
    int64 enough = Min(self->options->n_samples, (int64)ENOUGH_PER_COMPONENT * training->rank);
    bool has_enough = drawn.norm > 0 && self->drawn->matrix.n_samples >= enough;

    check_sums_size(training);
    self->query.request.steering = training->guidance.steering;

    Basis start = has_enough ? scan_start(training, true) : start_from_all(training, &drawn);

    if (has_enough)
        end_subsample(training);

    SolveSettings settings = training_settings(training);
    Stream stream = stream_of(self, STAGE_MIXING);
    Fit fit = fit_stream_mixture(runtime, &stream, start, &settings);

    end_scan(training);
    return fit;
}

void scan_tell_of_examples(const Training *training, const Model *model)
{
    const SubsamplePlan *plan = &training->scan->plan;

    if (model->rules.neighbors > 0 && plan->n_examples < plan->n_labelled)
        ereport(NOTICE,
                errmsg("the model keeps %d of " INT64_FORMAT " labelled samples as neighbours",
                       model->labels.n_examples, plan->n_labelled),
                errdetail("A scan keeps a bounded sample of them, stratified by label."));
}
