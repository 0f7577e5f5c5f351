/* A scan's first passes, which find its labels and features and draw the samples of its start. */
#include "postgres.h"

#include <math.h>

#include "input/numbers.h"
#include "input/survey.h"
#include "input/text/languages.h"
#include "miscadmin.h"
#include "scan/scanner.h"
#include "scan/stages/stage.h"
#include "train/inspection.h"
#include "train/options/table.h"
#include "train/scanning.h"
#include "train/titling.h"

/* A counter underrates its last entries, so it gets room for more than will stay. */
#define CANDIDATES_PER_FEATURE 3
#define FEWEST_CANDIDATES 50000

/* A rank that has yet to be found is given the memory of this one. */
#define LIKELY_RANK 32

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

void prepare_scan(Training *training)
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
