/* The back end that reads the source once for each pass, and never holds all of it. */
#include "postgres.h"

#include <math.h>

#include "core/fit/stream.h"
#include "input/numbers.h"
#include "input/survey.h"
#include "input/text/languages.h"
#include "miscadmin.h"
#include "scan/message.h"
#include "scan/query.h"
#include "scan/scanner.h"
#include "scan/stages/stage.h"
#include "train/folds.h"
#include "train/inspection.h"
#include "train/options/table.h"
#include "train/subsample.h"
#include "train/titling.h"
#include "train/training.h"

/* A counter underrates its last entries, so it gets room for more than will stay. */
#define CANDIDATES_PER_FEATURE 3
#define FEWEST_CANDIDATES 50000

/* A rank that has yet to be found is given the memory of this one. */
#define LIKELY_RANK 32

/* What a pass needs for each weight of the basis, and for the rows that it reads. */
#define BYTES_PER_WEIGHT 60
#define BYTES_FOR_ROWS ((int64)16 << 20)

/* Words stay between passes only beside so many times that, for spare components and a solver's
 * state. */
#define ROOM_BESIDE_WORDS 4

typedef struct Scanning {
    Stream stream; /* first, so that its functions find the rest */
    Training *training;
    Job *job;
    const Layout *layout;
    Options *options;
    Dataset *drawn;      /* with the features and labels of the whole source */
    Weighting needed;    /* by the survey */
    const double *sizes; /* of the survey's dense features */
    int32 n_sizes;
    PassQuery query;
    SubsamplePlan plan;
    Job *counting; /* holds the drawn samples */
    Job *pass;     /* holds the summary of the latest pass */
    Summary latest;
} Scanning;

static void end_pass(Stream *stream)
{
    Scanning *self = (Scanning *)stream;

    if (self->pass)
        job_delete(self->pass);
    self->pass = NULL;
}

/* Frees the last pass's summary, and returns the memory for the next. */
static Runtime *begin_pass(Scanning *self)
{
    end_pass(&self->stream);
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

/* Batches may have spelled a label in different ways. */
static NameCounts merge_labels(Runtime *runtime, const NameCounts *counted, const Layout *layout)
{
    LabelNames *labels = label_names_create(runtime, layout->label_equality, NULL, 0);
    int64 *counts = ALLOCATE(runtime, int64, counted->count + 1) - NO_LABEL;

    for (int32 i = 0; i < counted->count; i++) {
        counts[label_names_add(labels, counted->names[i], counted->counts[i])] +=
            counted->counts[i];
        CHECK_FOR_INTERRUPTS();
    }
    return sort_counted(runtime,
                        &(NameCounts){label_names_count(labels), label_names_list(labels), counts},
                        label_type(layout));
}

/* Text is first read as English with no boilerplate. If a sample of it says otherwise, the pass is
 * run again. */
static Summary run_overview(Scanning *self)
{
    Runtime *runtime = &self->job->runtime;
    Request request = request_for(self, STAGE_OVERVIEW);
    TextRules *text = &self->options->rules.text, *guess = &request.rules.text;
    bool titles = wants_titles(self->options->method, self->layout);

    request.frame.capacity = smaller(
        MAX_INTERNED_KEYS / 2,
        larger(FEWEST_CANDIDATES, CANDIDATES_PER_FEATURE * self->options->pruning.max_features));
    request.samples_texts = titles || (reads_text(self->layout) && learns_from_text(text));
    guess->language = guess->language ? guess->language : ENGLISH;
    runtime->report(runtime, PHASE_READING, 1, NAN);
    (void)begin_pass(self);

    Summary summary = pass_query_run(&self->query, self->pass, request);

    if (titles)
        self->training->texts = starts_for_titles(self->job, &summary.overview.texts);
    self->query.request.rules.text = *text =
        request.samples_texts ? learn_text_rules(self->job, &summary.overview.texts, *text)
                              : *guess;
    if (strcmp(text->language, guess->language) == 0 && text->other_languages.count == 0 &&
        text->dropped.count == 0)
        return summary;
    request.samples_texts = false;
    *guess = *text;
    (void)begin_pass(self);
    return pass_query_run(&self->query, self->pass, request);
}

/* The first pass finds the labels and the features that may be common, and plans the subsample. */
static void take_overview(Scanning *self)
{
    Runtime *runtime = &self->job->runtime;
    const Request request = self->query.request;
    bool dense = is_dense(&self->layout->input);
    Summary summary = run_overview(self);
    Overview *overview = &summary.overview;

    require_rows(summary.n_samples);

    progress_samples(&self->job->progress, summary.n_samples);
    overview->features = sort_counted(runtime, &overview->features, self->layout->feature.type);
    overview->labels = merge_labels(runtime, &overview->labels, self->layout);
    end_pass(&self->stream);
    options_settle(self->options, summary.n_samples, summary.total_weight / summary.least_weight,
                   overview->labels.count > 0);
    self->training->source_size = overview->size;
    require_enough_samples(self->options, self->training->lineage, self->training->source_size);
    require_weight(summary.total_weight);
    if (weighting_is_open(self->layout, self->options))
        choose_weighting(self->options, overview->n_fractions > 0 ? WEIGHTING_NONE : self->needed,
                         true);
    if (dense)
        require_nonzeros(summary.n_nonzeros);

    *self->drawn = (Dataset){
        .state = DATASET_TIDY,

        .matrix = {dense ? shape_size(&overview->shape) : overview->features.count, .dense = dense},
        .shape = dense ? overview->shape : (Shape){0},
        .feature_names = dense ? request.feature_names : overview->features.names,
        .words = overview->words,
        .label_names = overview->labels.names,
        .n_labels = overview->labels.count,
    };
    if (request.feature_names && self->drawn->matrix.n_features != request.frame.n_features)
        refuse_changed_source();

    int rank = self->options->method->family->rank == RANK_OF_LABELS ? overview->labels.count
               : self->options->rank > 0                             ? self->options->rank
                                                                     : LIKELY_RANK;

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

/* The largest magnitude among the features that pruning has kept. */
static double largest_kept(const FeatureCounts *counting, const Weights *weights,
                           int32 n_candidates)
{
    double largest = 0;

    for (int32 i = 0; i < n_candidates; i++)
        if (!weights->numbers || weights->numbers[i] != NOT_FOUND)
            largest = fmax(largest, counting->largest[i] * (weights->idf ? weights->idf[i] : 1));
    return largest;
}

/*
 * Runs a later pass, and refuses a source whose rows have changed. Counts may differ on shards,
 * which keep no snapshot, and in term tables, where they depend on the batches.
 */
static Summary pass_again(Scanning *self, Job *job, Request request)
{
    Summary summary = pass_query_run(&self->query, job, request);
    bool is_exact = !self->query.by_shard && !self->query.is_term_table;

    if (summary.total_weight == 0 || (is_exact && summary.n_samples != self->options->n_samples))
        refuse_changed_source();
    return summary;
}

/* The survey's sizes, unless a value that it missed shows that one must be larger. */
static const double *feature_sizes(const Scanning *self, const Summary *counted)
{
    int32 count = self->options->weighting == WEIGHTING_SCALE ? counted->frame.n_features : 0;
    double *sizes = ALLOCATE(&self->job->runtime, double, count);

    for (int32 i = 0; i < count; i++)
        sizes[i] = fmax(i < self->n_sizes ? self->sizes[i] : 0,
                        counted->counting.largest[i] /
                            sqrt(fmax(1, counted->counting.counts[i] / counted->least_weight)));
    return sizes;
}

/* The second pass counts the features and draws the samples, which it leaves pruned and weighted.
 */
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
    subsample_collect(runtime, &self->plan, &summary.counting.drawn, self->layout,
                      self->options->seed, self->drawn);

    Weights weights =
        dataset_weigh(self->job, self->drawn, &self->options->rules, self->options->pruning,
                      (Tally){summary.counting.counts, summary.total_weight, summary.least_weight,
                              feature_sizes(self, &summary)});

    use_features(self);
    self->query.request.idf = weights.idf;
    self->query.request.rules.input = weights.input;
    self->stream.summing.unit = has_idf(&weights.input) ? 1
                                                        : largest_kept(&summary.counting, &weights,
                                                                       request.frame.n_features);
    require_nonzeros(self->stream.summing.unit > 0);
    return weights;
}

/* Settles from a survey what a fit in memory would find while it reads. */
static void survey_source(Scanning *self)
{
    Runtime *runtime = &self->job->runtime;
    Options *options = self->options;
    bool is_open = weighting_is_open(self->layout, options);

    if (!is_open && options->weighting != WEIGHTING_SCALE && !has_text(&self->layout->input) &&
        self->layout->blocks->form != FORM_NUMBERS)
        return;

    Job *part = job_create_part(self->job);
    Dataset survey = read_survey(part, self->training->source, self->layout, &options->rules);

    refuse_misread_columns(self->layout, options, &survey);

    self->needed = is_open ? weighting_needed(&part->runtime, &survey.matrix) : WEIGHTING_NONE;
    self->n_sizes = survey.matrix.dense ? survey.matrix.n_features : 0;
    self->sizes = self->n_sizes > 0 ? matrix_feature_sizes(runtime, &survey.matrix) : NULL;
    job_delete(part);
}

static void prepare(Training *training)
{
    Job *job = training->job;
    Options *options = &training->options;
    Scanning *self = training->scan = ALLOCATE(&job->runtime, Scanning, 1);

    join_scan_budget(job);
    progress_begin(&job->progress, options->verbose);
    *self = (Scanning){.training = training,
                       .job = job,
                       .layout = training->layout,
                       .options = options,
                       .drawn = &training->dataset};
    self->query =
        pass_query_prepare(training->source, self->layout, &options->rules, options->seed);
    survey_source(self);
    take_overview(self);
    options->pruning.standings =
        find_steered_features(&job->runtime, options, training->lineage, self->drawn);
    training->weights = count_features(self);
    if (options->rules.neighbors > 0 && self->plan.n_examples < self->plan.n_labelled)
        training->n_labelled = self->plan.n_labelled;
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

/* The largest rank whose sums fit in memory and in a message. */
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

const BackEnd scan_back_end = {prepare, fit};
