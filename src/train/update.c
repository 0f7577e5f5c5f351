#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/fit/fit.h"
#include "input/joining.h"
#include "input/label_names.h"
#include "input/reading.h"
#include "input/tidy.h"
#include "model/overflow.h"
#include "model/states.h"
#include "score/samples.h"
#include "score/sources.h"
#include "train/editing.h"
#include "train/examples.h"
#include "train/finishing.h"
#include "train/options/table.h"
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

    Layout layout;
    Dataset dataset; /* of the new rows */
    Weights weights;
    int32 *rows; /* each old feature's new number, or NOT_FOUND */
    Model model;
} Update;

static void require_updatable(const Model *model)
{

    if (!family_of(model)->update)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("update does not apply to method \"%s\"", model->method->name),
                errhint("It is for %s. Use nnmf.refit() or nnmf.refresh().", METHODS_WITH(update)));
    if (!model->sample_counts)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the model cannot be updated, because release 0.1.0 fitted it"),
                errhint("Refit or refresh it once, so that it keeps what an update needs."));
    if (model->state && !state_serves_updates(family_of(model), model->state))
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the model cannot be updated, because release 0.2.0 fitted it"),
                errhint("Refit or refresh it once, so that it keeps what an update needs."));
    if (!model->state)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the model cannot be updated, because it is no plain least-squares fit"),
                errhint("Refit it once without loss, missing, penalties and sample_weighting."));
}

/* An update has the model's options, of which a call may change only a few. */
static Options resolve_update(Runtime *runtime, const Model *model, Jsonb *given)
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

    Options options = options_parse(options_merge(inherited, given));

    options_resolve(runtime, &options, model->method, model->rules.input,
                    model->labels.n_names > 0);

    options.rules = model->rules;
    return options;
}

/* Gives the dataset the model's features beside its own, and notes the old ones' new numbers. */
static void join_features(Update *self)
{
    Runtime *runtime = &self->job->runtime;
    const Model *old = self->old.model;
    Dataset *dataset = &self->dataset;

    if (!dataset->matrix.dense) {
        self->rows = memcpy(ALLOCATE(runtime, int32, old->n_features),
                            dataset_join_features(runtime, dataset, old->feature_names,
                                                  old->displays, named_features(old)),
                            sizeof(int32) * named_features(old));
        return;
    }
    dataset->matrix.n_features = old->n_features;
    dataset->shape = *model_shape(old);
    dataset->feature_names = old->feature_names;
    self->rows = ALLOCATE(runtime, int32, old->n_features);
    for (int32 i = 0; i < old->n_features; i++)
        self->rows[i] = i;
}

/* Under max_features, each component keeps its best features, however many rows another one gets.
 */
static uint8 *find_standings(const Update *self)
{
    Runtime *runtime = &self->job->runtime;
    const Model *old = self->old.model;
    const Seeds *seeds = find_seeds(self->job, old);
    uint8 *standings = ALLOCATE(runtime, uint8, self->dataset.matrix.n_features);
    Ranking best = ranking_create(
        runtime,
        Min(old->n_features, divide_up(self->options.pruning.max_features, 2 * (int64)old->rank)));

    int32 n_named = named_features(old);

    for (int32 i = 0; i < n_named; i++)
        standings[self->rows[i]] = STANDING_LEARNED;
    for (int c = 0; c < old->rank; c++) {
        best.count = 0;
        for (int32 i = 0; (best.capacity > 0 || old->components[c].is_fixed) && i < n_named; i++) {
            double weight = basis_weight(self->old.basis, i, c);

            if (weight > 0)
                ranking_offer(&best, weight, i);
            if (weight != 0 && old->components[c].is_fixed)
                standings[self->rows[i]] = STANDING_FIXED;
        }
        for (const Ranked *each = best.items; each < best.items + best.count; each++)
            standings[self->rows[each->index]] =
                Max(standings[self->rows[each->index]], STANDING_VITAL);
        for (int32 i = 0; i < seeds[c].count; i++) {
            uint8 *own = &standings[self->rows[seeds[c].features[i]]];

            *own = Max(*own, STANDING_SEED);
        }
        CHECK_FOR_INTERRUPTS();
    }
    return standings;
}

/* Adds the waiting features' counts to those that have come again. The others go on waiting. */
static Waiting call_waiting(const Update *self, const uint8 *standings, double *counts)
{
    Waiting waiting = self->old.model->waiting;

    waiting.sample_counts = ALLOCATE(&self->job->runtime, double, waiting.count);
    for (int32 place = 0; place < waiting.count; place++)
        waiting.sample_counts[place] =
            self->options.decay * self->old.model->waiting.sample_counts[place];
    for (int32 i = 0;
         waiting.count > 0 && !self->dataset.matrix.dense && i < self->dataset.matrix.n_features;
         i++) {
        int32 place = standings[i] == STANDING_NEW
                          ? waiting_find(&waiting, self->dataset.feature_names[i])
                          : NOT_FOUND;

        if (place != NOT_FOUND) {
            counts[i] += waiting.sample_counts[place];
            waiting.sample_counts[place] = 0;
        }
        CHECK_FOR_INTERRUPTS();
    }
    return waiting;
}

/* Prunes and weights the old and the new features by their joint counts. */
static void weigh_jointly(Update *self)
{
    Runtime *runtime = &self->job->runtime;
    const Model *old = self->old.model;
    const Matrix *matrix = &self->dataset.matrix;
    Options *options = &self->options;
    double *sizes = matrix_feature_sizes(runtime, matrix);
    Tally tally = {matrix_count_samples(runtime, matrix),
                   options->decay * old->total_weight + matrix_total_weight(matrix),
                   fmin(weight_unit(old), matrix_least_weight(matrix)), sizes};

    require_weight(tally.total_weight);
    options_settle(options, matrix->n_samples, tally.total_weight / tally.least_weight,
                   options->labelled);
    options->rules = old->rules;
    options_limit_features(options, self->dataset.n_labels, matrix->n_features);
    options->pruning.standings = find_standings(self);
    options->pruning.absent = call_waiting(self, options->pruning.standings, tally.counts);
    options->pruning.most_waiting = MOST_WAITING;
    for (int32 i = 0, n_named = named_features(old); i < n_named; i++) {
        tally.counts[self->rows[i]] += options->decay * old->sample_counts[i];
        if (old->idf && old->sample_counts[i] > 0)
            sizes[self->rows[i]] = 1 / old->idf[i];
    }
    self->weights = dataset_weigh(self->job, &self->dataset, &old->rules, options->pruning, tally);
    for (int32 i = 0, n_named = named_features(old); i < old->n_features; i++)
        if (i >= n_named)
            self->rows[i] = self->weights.n_features - (old->n_features - i);
        else if (self->weights.numbers)
            self->rows[i] = self->weights.numbers[self->rows[i]];
}

/* The old labels keep their numbers, and the samples get theirs among them. */
static void join_labels(Update *self)
{
    Runtime *runtime = &self->job->runtime;
    Dataset *dataset = &self->dataset;
    Labels *labels = &self->model.labels;
    LabelNames *known =
        label_names_create(runtime, self->layout.label_equality, labels->names, labels->n_names);
    const char **names = ALLOCATE(runtime, const char *, labels->n_names + dataset->n_labels);
    int32 *numbers = ALLOCATE(runtime, int32, dataset->n_labels);

    for (int32 label = 0; label < labels->n_names; label++)
        names[label] = labels->names[label];
    for (int32 label = 0; label < dataset->n_labels; label++) {
        numbers[label] = label_names_add(known, dataset->label_names[label], 1);
        if (numbers[label] == labels->n_names)
            names[labels->n_names++] = dataset->label_names[label];
        CHECK_FOR_INTERRUPTS();
    }

    Targets joined = targets_renumbered(runtime, dataset_targets(dataset),
                                        dataset->matrix.n_samples, numbers, labels->n_names);

    dataset->labels = joined.classes;
    dataset->label_sets = unconstify(LabelSet *, joined.sets);
    dataset->label_names = labels->names = names;
    dataset->n_labels = labels->n_names;
}

/* Where components are labels, each new label gets one. Returns the samples' components. */
static Targets add_label_components(Update *self)
{
    Runtime *runtime = &self->job->runtime;
    Model *model = &self->model;
    const Model *old = self->old.model;
    int32 of_labels[MAX_RANK];

    check_rank_limit(model->rank = model->labels.n_names);
    model->components = copy_components(runtime, old, model->rank);
    model->labels.of_components = ALLOCATE(runtime, int32, model->rank);
    for (int c = 0; c < model->rank; c++) {
        if (c >= old->rank)
            model->components[c].name = model->labels.names[c];
        model->labels.of_components[c] = c < old->rank ? old->labels.of_components[c] : c;
        of_labels[model->labels.of_components[c]] = c;
    }
    return targets_renumbered(runtime, dataset_targets(&self->dataset),
                              self->dataset.matrix.n_samples, of_labels, model->rank);
}

/* How the weighting of each old feature has changed, by its new number. */
static double *find_ratios(const Update *self)
{
    const Model *old = self->old.model;
    double *ratios = ALLOCATE(&self->job->runtime, double, self->model.n_features);

    for (int32 i = 0; i < old->n_features; i++)
        if (self->rows[i] != NOT_FOUND)
            ratios[self->rows[i]] = old->idf ? self->weights.idf[self->rows[i]] / old->idf[i] : 1;
    return ratios;
}

/*
 * The old weights as they would be under the new idf. Those that add up to samples change as the
 * samples do, and keep their norms. Those that multiply samples change the other way.
 */
static Factor reweighted(const Update *self, const double *ratios)
{
    Runtime *runtime = &self->job->runtime;
    const Model *old = self->old.model;
    Factor values = factor_create(runtime, self->model.n_features, self->model.rank, DOUBLE);
    double before[MAX_RANK] = {0}, after[MAX_RANK] = {0};
    bool adds_up = family_of(old)->reconstructs;

    for (int32 i = 0; i < old->n_features; i++) {
        if (self->rows[i] == NOT_FOUND)
            continue;

        const double *given = factor_row(&self->old.basis->values, i);
        double *row = factor_row(&values, self->rows[i]),
               ratio = adds_up ? ratios[self->rows[i]] : 1 / ratios[self->rows[i]];

        for (int c = 0; c < old->rank; c++) {
            row[c] = old->components[c].is_fixed ? given[c] : given[c] * ratio;
            before[c] += given[c] * given[c];
            after[c] += row[c] * row[c];
        }
        CHECK_FOR_INTERRUPTS();
    }
    for (int c = 0; c < values.rank; c++)
        before[c] = after[c] > 0 ? sqrt(before[c] / after[c]) : 1;
    if (adds_up)
        factor_scale(runtime, &values, before);
    return values;
}

/* Has the family learn the new rows, starting from the old weights over the new features. */
static Fit learn(Update *self, const MatrixSummary *summary)
{
    Runtime *runtime = &self->job->runtime;
    const Model *old = self->old.model, *model = &self->model;
    Targets targets = model->labels.of_components ? add_label_components(self) : (Targets){0};
    const double *ratios = find_ratios(self);
    Basis earlier = {reweighted(self, ratios), ALLOCATE(runtime, double, model->rank),
                     self->old.basis->stored};
    bool fixed[MAX_RANK];

    for (int c = 0; c < model->rank; c++) {
        earlier.scales[c] = c < old->rank ? self->old.basis->scales[c] : 1;
        fixed[c] = model->components[c].is_fixed;
    }
    return family_of(old)->update(runtime,
                                  &(Updating){.matrix = &self->dataset.matrix,
                                              .summary = summary,
                                              .targets = targets,
                                              .earlier = {family_of(old), earlier, old->state},
                                              .earlier_rank = old->rank,
                                              .rows = self->rows,
                                              .ratios = ratios,
                                              .decay = self->options.decay,
                                              .fixed = fixed,
                                              .seeds = find_seeds(self->job, model),
                                              .tolerance = self->options.tolerance,
                                              .max_iterations = (int)self->options.max_iterations});
}

/*
 * Adds the new rows to the model's counts and shares. The error over all rows cannot be known
 * without the old ones.
 */
static FitFacts add_facts(Update *self, const MatrixSummary *summary, const Fit *fit)
{
    const Model *old = self->old.model;
    double old_part = self->options.decay * old->total_weight / self->weights.total_weight;

    require_finite_scores(fit->shares, self->model.rank);
    for (int c = 0; c < self->model.rank; c++)
        fit->shares[c] = (1 - old_part) * fit->shares[c] +
                         (c < old->rank ? old_part * old->components[c].share : 0);
    shares_of(fit->shares, self->model.rank, fit->shares);
    set_shares(&self->model, fit->shares);

    int64 n_samples = old->fit.n_samples + self->dataset.matrix.n_samples;

    return (FitFacts){.n_samples = n_samples,
                      .n_empty_samples = old->fit.n_empty_samples + summary->n_empty_samples,
                      .n_nonzeros = (int64)fmin((double)(old->fit.n_nonzeros + summary->n_nonzeros),
                                                (double)n_samples * self->model.n_features),
                      .objective = NAN,
                      .error = NAN,
                      .relative_error = NAN,
                      .converged = fit->converged && !old->is_edited,
                      .iterations = fit->iterations,
                      .objectives = fit->objectives};
}

/* Reads and tidies the new rows. It returns false if there are none. */
static bool read_rows(Update *self, OpenModel *open, Source *source)
{
    const Model *old = open->model;
    SourceScoring scoring = source_scoring_begin(
        open, source, WITH_WEIGHTS | (old->labels.n_names > 0 ? WITH_LABELS : 0));

    if (old->labels.of_components && !has_column(scoring.layout.label))
        refuse_no_labels(psprintf("an update of method \"%s\"", old->method->name));
    if (old->labels.of_components && !model_has_label_sets(old))
        require_single_labels(&scoring.layout, "the model");
    self->layout = scoring.layout;
    self->job->progress.verbose = self->options.verbose;

    Reading *reading = read_to_learn(source, &scoring.layout, old->rules.text);

    if (reading_count(reading) == 0 && !option_is_given(&self->options, OPTION_MIN_SAMPLES)) {
        ereport(NOTICE, errmsg("source has no rows, so the model stays as it is"));
        return false;
    }
    require_samples(&self->options, reading_count(reading));
    self->dataset = reading_end(reading, 1);
    self->model.rules.text = self->dataset.text;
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

    Update self = {open->job, .options = resolve_update(runtime, old, options), .model = *old};
    Model *model = &self.model;

    if (!read_rows(&self, open, source))
        return 0;
    self.old = model_unpacked(open);
    join_features(&self);
    join_labels(&self);
    weigh_jointly(&self);
    set_features(model, &self.dataset, &self.weights);
    model->components = copy_components(runtime, old, old->rank);
    model->found = found_rank_for(runtime, old, model);
    model->source_size = source_size_of(old);
    model->ancestry = next_ancestry(runtime, old, STEP_UPDATE);

    MatrixSummary summary = matrix_summarize(runtime, &self.dataset.matrix);
    Fit fit = learn(&self, &summary);

    model->fit = add_facts(&self, &summary, &fit);
    if (old->labels.n_examples > 0 || (old->rules.neighbors > 0 && old->labels.n_names > 0))
        add_examples(runtime, &self.dataset, &fit.learned, self.options.decay, model);
    return finish_value(runtime, model, &fit.learned);
}
