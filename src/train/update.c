#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/families/mixture/likelihood.h"
#include "input/joining.h"
#include "input/tidy.h"
#include "model/format.h"
#include "score/samples.h"
#include "score/sources.h"
#include "train/examples.h"
#include "train/options/table.h"
#include "train/rebuilding.h"
#include "train/training.h"
#include "train/update.h"

/* So many features that are still too rare are remembered, the commonest first. */
#define MOST_WAITING 100000

/* All else would change how samples are read, or what has been learned of them. */
#define UPDATE_OPTIONS                                                                             \
    (BIT(OPTION_DECAY) | BIT(OPTION_MIN_SAMPLES) | BIT(OPTION_VERBOSE) | BIT(OPTION_MIN_DF) |      \
     BIT(OPTION_MAX_DF) | BIT(OPTION_MAX_FEATURES))

typedef struct Update {
    Job *job;
    Unpacked old;
    Options options;
    Marks *marks;
    Dataset dataset; /* of the new rows */
    Weights weights;
    int32 *rows; /* each old feature's new number, or NOT_FOUND */
    Model model;
} Update;

static void require_updatable(const Model *model)
{
    const Learned *learned = &model->basis.learned;

    if (!model->fitted || !method_by_name(model->method)->update)
        ereport(
            ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("update does not apply to method \"%s\"", model->method),
            errhint("It is for mixture, centroid and hals. Use nnmf.refit() or nnmf.refresh()."));
    if (!model->sample_counts)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the model cannot be updated, because release 0.1.0 fitted it"),
                errhint("Refit or refresh it once, so that it keeps what an update needs."));
    if (!learned->sizes && !learned->overlaps)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the model cannot be updated, because it is no plain least-squares fit"),
                errhint("Refit it once without loss, missing, penalties and sample_weighting."));
}

static Options resolve_update(const Model *model, Jsonb *given)
{
    uint64 refused = options_parse(given).given & ~UPDATE_OPTIONS;
    Jsonb *inherited = options_merge(parse_stored_json(model->given_options),
                                     parse_stored_json("{\"min_samples\": null}"));

    if (refused)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("option \"%s\" does not apply to an update",
                       option_specs[__builtin_ctzll(refused)].name),
                errhint("An update takes decay, min_samples, min_df, max_df, max_features and "
                        "verbose. To change another option, refit."));

    Options options =
        options_resolve(options_merge(inherited, given), method_by_name(model->method), model->kind,
                        model->labels.n_names > 0);

    options.rules = model->rules;
    return options;
}

/* The dataset gets the model's features beside its own, and all are pruned by their joint counts.
 */
static void join_and_weigh(Update *self)
{
    Runtime *runtime = &self->job->runtime;
    const Model *old = self->old.model;
    Dataset *dataset = &self->dataset;
    double decay = self->options.decay,
           total_weight = decay * old->total_weight + matrix_total_weight(&dataset->matrix);
    int32 *waiting = NULL;

    if (dataset->matrix.dense) {
        dataset->matrix.n_features = old->n_features;
        dataset->feature_names = old->feature_names;
        self->rows = ALLOCATE(runtime, int32, old->n_features);
        for (int32 i = 0; i < old->n_features; i++)
            self->rows[i] = i;
    } else {
        self->rows = dataset_join_features(runtime, dataset, old->feature_names, old->displays,
                                           old->n_features);
        waiting =
            dataset_join_features(runtime, dataset, old->waiting.names, NULL, old->waiting.count);
    }

    double *counts = matrix_count_samples(runtime, &dataset->matrix);
    uint8 *standings = ALLOCATE(runtime, uint8, dataset->matrix.n_features);

    for (int32 i = 0; waiting && i < old->waiting.count; i++)
        counts[waiting[i]] += decay * old->waiting.sample_counts[i];
    for (int32 i = 0; i < old->n_features; i++) {
        counts[self->rows[i]] += decay * old->sample_counts[i];
        standings[self->rows[i]] = STANDING_LEARNED;
    }
    for (int c = 0; c < old->rank; c++)
        for (int32 i = 0; self->marks[c].is_fixed && i < old->n_features; i++)
            if (basis_weight(self->old.basis, i, c) != 0)
                standings[self->rows[i]] = STANDING_FIXED;
    require_weight(total_weight);
    options_settle(&self->options, dataset->matrix.n_samples, total_weight, self->options.labelled);
    self->options.rules = old->rules;
    self->options.pruning.standings = standings;
    self->options.pruning.most_waiting = MOST_WAITING;
    self->weights =
        dataset_weigh(self->job, dataset, &old->rules, self->options.pruning, counts, total_weight);
    for (int32 i = 0; self->weights.numbers && i < old->n_features; i++)
        self->rows[i] = self->weights.numbers[self->rows[i]];
}

/* The old labels keep their numbers, and the samples get theirs among them. */
static void join_labels(Update *self)
{
    Runtime *runtime = &self->job->runtime;
    Dataset *dataset = &self->dataset;
    Labels *labels = &self->model.labels;
    NameIndex known = name_index_create(runtime, labels->names, labels->n_names);
    const char **names = ALLOCATE(runtime, const char *, labels->n_names + dataset->n_labels);
    int32 *numbers = ALLOCATE(runtime, int32, dataset->n_labels);

    for (int32 label = 0; label < labels->n_names; label++)
        names[label] = labels->names[label];
    for (int32 label = 0; label < dataset->n_labels; label++) {
        numbers[label] = name_index_find(&known, dataset->label_names[label]);
        if (numbers[label] == NOT_FOUND)
            names[numbers[label] = labels->n_names++] = dataset->label_names[label];
        CHECK_FOR_INTERRUPTS();
    }

    const int32 *own = dataset->labels;

    dataset->labels = ALLOCATE(runtime, int32, dataset->matrix.n_samples);
    for (int32 j = 0; j < dataset->matrix.n_samples; j++)
        dataset->labels[j] = own && own[j] != NO_LABEL ? numbers[own[j]] : NO_LABEL;
    dataset->label_names = labels->names = names;
    dataset->n_labels = labels->n_names;
}

/* Gives each new label a centroid. Returns each sample's. */
static int32 *add_centroids(Update *self)
{
    Runtime *runtime = &self->job->runtime;
    Model *model = &self->model;
    const Model *old = self->old.model;
    int32 *components = ALLOCATE(runtime, int32, self->dataset.matrix.n_samples),
          of_labels[MAX_RANK];

    check_rank_limit(model->rank = model->labels.n_names);
    model->component_names = ALLOCATE(runtime, const char *, model->rank);
    model->labels.of_components = ALLOCATE(runtime, int32, model->rank);
    for (int c = 0; c < model->rank; c++) {
        model->component_names[c] =
            c < old->rank ? old->component_names[c] : model->labels.names[c];
        model->labels.of_components[c] = c < old->rank ? old->labels.of_components[c] : c;
        of_labels[model->labels.of_components[c]] = c;
    }
    for (int32 j = 0; j < self->dataset.matrix.n_samples; j++)
        components[j] =
            self->dataset.labels[j] == NO_LABEL ? NO_LABEL : of_labels[self->dataset.labels[j]];
    return components;
}

/* The old weights as they would be under the new idf. Samples have unit norm, so norms stay. */
static Factor reweighted(const Update *self)
{
    Runtime *runtime = &self->job->runtime;
    const Model *old = self->old.model;
    Factor values = factor_create(runtime, self->model.n_features, self->model.rank, DOUBLE);
    double before[MAX_RANK] = {0}, after[MAX_RANK] = {0};

    for (int32 i = 0; i < old->n_features; i++) {
        if (self->rows[i] == NOT_FOUND)
            continue;

        const double *given = factor_row(&self->old.basis->values, i);
        double *row = factor_row(&values, self->rows[i]),
               ratio = old->idf ? self->weights.idf[self->rows[i]] / old->idf[i] : 1;

        for (int c = 0; c < old->rank; c++) {
            row[c] = self->marks[c].is_fixed ? given[c] : given[c] * ratio;
            before[c] += given[c] * given[c];
            after[c] += row[c] * row[c];
        }
        CHECK_FOR_INTERRUPTS();
    }
    for (int c = 0; c < values.rank; c++)
        before[c] = after[c] > 0 ? sqrt(before[c] / after[c]) : 1;
    factor_scale(runtime, &values, before);
    return values;
}

static Basis earlier_basis(const Update *self)
{
    Runtime *runtime = &self->job->runtime;
    const Basis *old = self->old.basis;
    int rank = self->model.rank;
    Basis basis = {reweighted(self), ALLOCATE(runtime, double, rank), old->stored, old->decision,
                   old->learned};

    basis.learned.sizes = old->learned.sizes ? ALLOCATE(runtime, double, rank) : NULL;
    basis.learned.norm *= sqrt(self->options.decay);
    for (int c = 0; c < rank; c++) {
        basis.scales[c] = c < old->values.rank ? old->scales[c] : 1;
        if (old->learned.sizes && c < old->values.rank)
            basis.learned.sizes[c] = self->options.decay * old->learned.sizes[c];
    }
    return basis;
}

static Seeds *seeds_by_component(const Update *self)
{
    const Topics *topics = &self->options.seed_words;
    const Seeds *by_topic = find_seeds(self->job, topics, &self->model, true);
    Seeds *seeds = ALLOCATE(&self->job->runtime, Seeds, self->model.rank);

    for (int32 t = 0; t < topics->count; t++)
        if (component_named(&self->model, topics->items[t].name) != UNMATCHED)
            seeds[component_named(&self->model, topics->items[t].name)] = by_topic[t];
    return seeds;
}

/* Rows without a known feature teach nothing but counts. */
static Fit keep_basis(const Update *self, Basis earlier)
{
    Runtime *runtime = &self->job->runtime;
    Basis basis = basis_from_weights(runtime, earlier.values);

    for (int c = 0; c < basis.values.rank; c++)
        basis.scales[c] *= earlier.scales[c];
    if (earlier.stored == SINGLE)
        basis_round(runtime, &basis);
    basis.decision = earlier.decision;
    basis.learned = earlier.learned;
    if (basis.decision.kind == DECISION_MIXTURE)
        likelihood_settle(runtime, &basis);
    return fit_of_known_basis(runtime, basis);
}

static Fit learn(Update *self, const MatrixSummary *summary)
{
    const int32 *components = self->model.labels.of_components ? add_centroids(self) : NULL;
    Basis earlier = earlier_basis(self);
    bool fixed[MAX_RANK] = {0};

    if (summary->norm == 0)
        return keep_basis(self, earlier);
    for (int c = 0; c < self->old.model->rank; c++)
        fixed[c] = self->marks[c].is_fixed;
    return self->options.method->update(
        &self->job->runtime, &(Updating){.matrix = &self->dataset.matrix,
                                         .summary = summary,
                                         .labels = components,
                                         .earlier = earlier,
                                         .fixed = fixed,
                                         .seeds = seeds_by_component(self),
                                         .tolerance = self->options.tolerance,
                                         .max_iterations = (int)self->options.max_iterations});
}

/* The error over all samples cannot be known without them. */
static FitFacts add_facts(const Update *self, const MatrixSummary *summary, const Fit *fit)
{
    const Model *old = self->old.model;
    double old_part = self->options.decay * old->total_weight / self->weights.total_weight,
           total = 0;

    require_finite_scores(&(Factor){.values = fit->shares, .count = 1, .stride = self->model.rank});
    for (int c = 0; c < self->model.rank; c++)
        total += fit->shares[c] =
            (1 - old_part) * fit->shares[c] + (c < old->rank ? old_part * old->fit.shares[c] : 0);
    for (int c = 0; total > 0 && c < self->model.rank; c++)
        fit->shares[c] /= total;

    int64 n_samples = old->fit.n_samples + self->dataset.matrix.n_samples;

    return (FitFacts){.n_samples = n_samples,
                      .n_empty_samples = old->fit.n_empty_samples + summary->n_empty_samples,
                      .n_nonzeros = (int64)fmin((double)(old->fit.n_nonzeros + summary->n_nonzeros),
                                                (double)n_samples * self->model.n_features),
                      .objective = NAN,
                      .error = NAN,
                      .relative_error = NAN,
                      .converged = fit->converged && !model_is_edited(old),
                      .iterations = fit->iterations,
                      .objectives = fit->objectives,
                      .shares = fit->shares};
}

/* Returns false if there are no rows. */
static bool read_rows(Update *self, OpenModel *open, Source *source)
{
    const Model *old = open->model;
    SourceScoring scoring = source_scoring_begin(
        open, source, WITH_WEIGHTS | (old->labels.n_names > 0 ? WITH_LABELS : 0));

    if (old->labels.of_components && scoring.layout.label.index == NO_COLUMN)
        refuse_no_labels("an update of centroids");
    self->job->progress.verbose = self->options.verbose;

    Reading *reading = read_source(source, &scoring.layout, &old->rules.text, NULL);

    if (reading_count(reading) == 0 && !option_is_given(&self->options, OPTION_MIN_SAMPLES)) {
        ereport(NOTICE, errmsg("source has no rows, so the model stays as it is"));
        return false;
    }
    require_samples(&self->options, reading_count(reading));
    self->dataset = reading_end(reading, 1);
    check_shape(old, &self->dataset.shape, "each sample of the source");
    if (self->dataset.state == DATASET_READ)
        dataset_tidy(&self->job->runtime, &self->dataset, &old->rules);
    return true;
}

Datum update_from_source(OpenModel *open, Source *source, Jsonb *options)
{
    Runtime *runtime = &open->job->runtime;
    const Model *old = open->model;

    model_need(open, ALL_SECTIONS);
    require_updatable(old);

    Update self = {open->job, .options = resolve_update(old, options),
                   .marks = read_marks(runtime, old, old->rank), .model = *old};
    Model *model = &self.model;

    if (!read_rows(&self, open, source))
        return 0;
    self.old = model_unpacked(open);
    join_and_weigh(&self);
    join_labels(&self);
    model->n_features = self.weights.n_features;
    model->feature_names = self.dataset.feature_names;
    model->displays = self.dataset.displays;
    model->idf = self.weights.idf;
    model->sample_counts = self.weights.counts;
    model->total_weight = self.weights.total_weight;
    model->waiting = self.weights.waiting;

    MatrixSummary summary = matrix_summarize(runtime, &self.dataset.matrix);
    Fit fit = learn(&self, &summary);

    model->fit = add_facts(&self, &summary, &fit);
    if (old->labels.n_examples > 0 || (old->rules.neighbors > 0 && old->labels.n_names > 0))
        add_examples(runtime, &self.dataset, &fit.basis, self.options.decay, model);
    model->basis = basis_pack(runtime, &fit.basis);
    factor_release(runtime, &fit.basis.values);
    model_check(runtime, model, &fitted_subject);
    return PointerGetDatum(model_encode(runtime, model));
}
