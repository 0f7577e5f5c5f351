#include "postgres.h"

#include <math.h>

#include "core/fit/streaming.h"
#include "core/linalg/gram.h"
#include "core/methods/centroid.h"
#include "host/blas.h"
#include "input/numbers.h"
#include "model/validate.h"
#include "scan/batch.h"
#include "scan/query.h"
#include "train/scanning.h"
#include "train/subsample.h"
#include "util/arena.h"

/* A counter underrates its last entries, so it gets room for more than will stay. */
#define CANDIDATES_PER_FEATURE 3
#define FEWEST_CANDIDATES 50000

typedef struct Scanning {
    Job *job;
    const Layout *layout;
    Options options;
    PassQuery query;
    Dataset drawn; /* with the features and labels of the whole source */
    SubsamplePlan plan;
    Job *counting; /* holds the drawn samples */
    int64 n_samples;

    Job *pass; /* holds the summary of the latest one */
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
    Keys *keys = keys_create_spelled(runtime, type);

    for (int32 i = 0; i < counted->count; i++) {
        (void)interner_add_string(keys->interner, counted->names[i]);
        runtime->poll(runtime);
    }

    SortedKeys sorted = keys_sort(keys);
    int64 *counts = ALLOCATE(runtime, int64, sorted.count);

    for (int32 i = 0; i < counted->count; i++)
        counts[sorted.positions[i]] = counted->counts[i];
    RELEASE(runtime, sorted.positions);
    keys_release(keys);
    return (NameCounts){sorted.count, sorted.names, counts};
}

static void take_overview(Scanning *self, int rank)
{
    Runtime *runtime = &self->job->runtime;
    Request request = request_for(self, STAGE_OVERVIEW);
    bool dense = self->layout->kind == KIND_DENSE;

    request.frame.capacity =
        smaller(MAX_INTERNED_KEYS / 2,
                larger(FEWEST_CANDIDATES, CANDIDATES_PER_FEATURE * self->options.max_features));
    runtime->report(runtime, PHASE_READING, 1, NAN);
    (void)begin_pass(self);

    Summary summary = pass_query_run(&self->query, self->pass, request);
    Overview *overview = &summary.overview;

    require_rows(summary.n_samples);
    progress_samples(&self->job->progress, summary.n_samples);
    overview->features = sort_counted(runtime, &overview->features, self->layout->feature.type);
    overview->labels = sort_counted(runtime, &overview->labels, self->layout->label.type);
    end_pass(self);
    options_settle(&self->options, summary.n_samples, overview->labels.count > 0);
    if (dense)
        require_nonzeros(summary.n_nonzeros);

    self->n_samples = summary.n_samples;
    self->drawn = (Dataset){
        .kind = self->layout->kind,
        .matrix = {dense ? shape_size(&overview->shape) : overview->features.count, .dense = dense},
        .shape = dense ? overview->shape : (Shape){0},
        .feature_names = dense ? request.feature_names : overview->features.names,
        .words = overview->words,
        .label_names = overview->labels.names,
        .n_labels = overview->labels.count,
    };
    if (request.feature_names && self->drawn.matrix.n_features != request.frame.n_features)
        refuse_changed_source();
    rank = self->options.method == METHOD_CENTROID ? overview->labels.count : rank;
    check_rank_limit(rank);
    self->plan = subsample_plan(self->job, &summary, &self->options, rank);
}

static void use_features(Scanning *self)
{
    self->query.request.frame.n_features = self->drawn.matrix.n_features;
    self->query.request.feature_names = self->drawn.feature_names;
}

static Request request_with_labels(const Scanning *self, Stage stage)
{
    Request request = request_for(self, stage);

    request.frame.n_labels = self->drawn.n_labels;
    request.label_names = self->drawn.label_names;
    return request;
}

static const char **copy_strings(Runtime *runtime, const char *const *strings, int32 count)
{
    const char **copies = ALLOCATE(runtime, const char *, count);
    Arena arena = {0}; /* lives as long as the runtime */

    for (int32 i = 0; i < count; i++)
        if (strings[i])
            copies[i] = arena_copy_string(runtime, &arena, strings[i], strlen(strings[i]));
    return copies;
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

    if (summary.n_samples == 0 || (is_exact && summary.n_samples != self->n_samples))
        refuse_changed_source();
    return summary;
}

/* Leaves the drawn samples pruned and weighted. */
static Weights take_counting(Scanning *self)
{
    Runtime *runtime = &self->job->runtime;

    use_features(self);

    Request request = request_with_labels(self, STAGE_COUNTING);

    request.frame.capacity = self->plan.capacity;
    request.fractions = self->plan.fractions;
    runtime->report(runtime, PHASE_READING, 2, NAN);
    self->counting = job_create_part(self->job);

    Summary summary = pass_again(self, self->counting, request);

    if (self->drawn.matrix.dense && summary.n_nonzeros == 0)
        refuse_changed_source();
    if (summary.counting.spellings)
        self->drawn.displays =
            copy_strings(runtime, summary.counting.spellings, request.frame.n_features);
    subsample_collect(runtime, &self->plan, &summary.counting.drawn, self->layout->id.type,
                      self->options.seed, &self->drawn);

    Weights weights = dataset_weigh_by(runtime, &self->drawn, &self->options,
                                       summary.counting.counts, summary.n_samples);

    use_features(self);
    self->query.request.idf = weights.idf;
    self->query.request.unit =
        weights.idf ? 1 : largest_kept(&summary.counting, &weights, request.frame.n_features);
    return weights;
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
    Request request =
        request_for(self, self->options.method == METHOD_HALS ? STAGE_SOLVING : STAGE_MEASURING);

    request.frame.rank = basis->values.rank;
    request.basis = basis_pack(begin_pass(self), basis);
    return take_sums(self, request);
}

static Stream stream_of(Scanning *self)
{
    return (Stream){project_all, self, {self->query.request.unit, self->query.request.totals}};
}

static Fit fit_centroids(Scanning *self)
{
    Runtime *runtime = &self->job->runtime;
    Request request = request_with_labels(self, STAGE_CLASSES);
    Stream stream = stream_of(self);

    request.frame.rank = request.frame.n_labels;
    runtime->report(runtime, PHASE_SOLVING, 1, NAN);
    (void)begin_pass(self);

    const Sums *sums = take_sums(self, request);

    return fit_stream_scores_only(
        runtime, &stream,
        centroid_of_sums(runtime, factor_copy(runtime, &sums->products), sums->strengths));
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

static void report_nothing(Runtime *runtime, Phase phase, int iteration, double relative_error)
{
}

/* No pass could give an empty component a use, though samples that were not drawn may have one. */
static void fill_empty_components(Runtime *runtime, const Factor *basis, int64 seed)
{
    double norms[MAX_RANK];

    component_norms(runtime, basis, norms);
    for (int c = 0; c < basis->rank; c++) {
        for (int32 i = 0; norms[c] == 0 && i < basis->count; i++)
            factor_set(basis, i, c, pow(random_uniform(random_branch(seed, c), i), 4));
        runtime->poll(runtime);
    }
}

static Basis fit_start(Scanning *self, int rank, const Factor *earlier)
{
    const Matrix *matrix = &self->drawn.matrix;
    Job *part = job_create_part(self->job);
    Runtime *runtime = &part->runtime;
    Options options = options_for_start(&self->options);
    SolveSettings settings = solve_settings(&options, rank, earlier);
    MatrixSummary summary = matrix_summarize(runtime, matrix);

    runtime->report(runtime, PHASE_STARTING, 0, NAN);
    runtime->report = report_nothing;
    runtime->blas = blas_acquire(runtime->workers);

    Factor fitted = summary.n_nonzeros > 0 && matrix->n_samples >= rank
                        ? fit_matrix(runtime, matrix, &summary, &settings).basis.values
                        : factor_create(runtime, matrix->n_features, rank, DOUBLE);

    if (matrix->n_samples < self->n_samples || summary.n_nonzeros == 0)
        fill_empty_components(runtime, &fitted, options.seed);

    Basis start = basis_from_solver(&self->job->runtime, &fitted);

    job_delete(part);
    return start;
}

static Fit fit_factors(Scanning *self, int rank, Factor *earlier)
{
    Runtime *runtime = &self->job->runtime;

    if (self->options.sample_weighting == SAMPLES_NCW)
        self->query.request.totals = total_features(self);

    Basis start = fit_start(self, rank, earlier->values ? earlier : NULL);

    factor_release(runtime, earlier);
    if (self->plan.n_examples == 0) {
        job_delete(self->counting);
        self->drawn.matrix.n_samples = 0;
    }

    SolveSettings settings = solve_settings(&self->options, rank, NULL);
    Stream stream = stream_of(self);
    Fit fit = fit_stream(runtime, &stream, start, &settings);

    if (fit.reached_limit)
        warn_of_iteration_limit(&self->options);
    return fit;
}

static void tell_of_examples(const SubsamplePlan *plan, const Model *model)
{
    ereport(NOTICE,
            errmsg("the model keeps %d of " INT64_FORMAT " labelled samples as neighbours",
                   model->labels.n_examples, plan->n_labelled),
            errdetail("A scan keeps a bounded sample of them, stratified by label."));
}

Datum fit_by_scan(const Source *source, const Layout *layout, Options options, int rank,
                  const Lineage *lineage)
{
    Job *job = source->job;
    Runtime *runtime = &job->runtime;

    heap_join_scans(&job->heap);
    progress_begin(&job->progress, options.verbose);

    Scanning self = {job, layout, options, pass_query_prepare(source, layout, &options)};

    take_overview(&self, rank);

    Weights weights = take_counting(&self);
    Trained trained =
        trained_outline(runtime, &self.drawn, self.n_samples, &self.options, weights, rank);
    const Model *model = &trained.model;

    check_message_size((int64)sizeof(double) * (model->n_features + model->rank) * model->rank);

    Factor earlier = lineage_start(runtime, lineage, model);
    Fit fit = options.method == METHOD_CENTROID ? fit_centroids(&self)
                                                : fit_factors(&self, rank, &earlier);
    const Summary *last = &self.latest;
    MatrixSummary summary = {last->n_nonzeros, last->n_empty_samples,
                             .norm = sqrt(last->sums.squared_norm) * self.query.request.unit};

    end_pass(&self);
    trained_finish(runtime, &trained, &self.drawn, &fit, last->n_samples, &summary, lineage);
    if (options.neighbors > 0 && self.plan.n_examples < self.plan.n_labelled)
        tell_of_examples(&self.plan, model);

    Datum value = trained_value(job, &trained);

    /* Sums that are each valid could still add up to a model that no dump would restore. */
    model_validate(runtime, (uint8 *)VARDATA(DatumGetPointer(value)),
                   VARSIZE(DatumGetPointer(value)) - VARHDRSZ);
    return value;
}
