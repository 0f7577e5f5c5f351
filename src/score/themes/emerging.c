/*
 * A theme starts from the feature whose rise is the least likely to be chance, and takes in the
 * rising features that come with it. Its samples then leave the search, so that it is found once.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "input/drawing.h"
#include "input/tidy.h"
#include "input/weighting.h"
#include "score/counts.h"
#include "score/themes/emerging.h"
#include "score/themes/phrases.h"

/* The chance that rows with nothing new give a theme, however many features they have. */
#define FALSE_ALARMS 0.01

#define LEAST_LIFT 2
#define FEWEST_SAMPLES 3

/* A feature joins a theme if it is three standard deviations up, and mostly comes with its lead. */
#define COMPANION_SURPRISE 4.5
#define LEAST_COMPANY 0.3

/* A companion alone makes a sample a member only if it is this much commoner than it was. */
#define TELLING_LIFT 5

/* Reading and counting take many times a source's size, with pairs above all. */
#define BYTES_PER_SOURCE_BYTE 32
#define MOST_SOURCE_BYTES 6e7

#define PHRASES 3

typedef struct Search {
    Runtime *runtime;
    const Dataset *dataset;
    double old_total;

    /* By feature of the source. */
    double *old_counts, *counts, *with_lead, *weights;

    bool *is_taken; /* by sample */
} Search;

static double stored_option(const Model *model, const char *name, double otherwise)
{
    const JsonbValue *value = json_member(parse_stored_json(model->options), name, jbvNumeric);

    return value ? json_number(value) : otherwise;
}

/* An unknown feature missed min_df, or was at most as common as the first that had no room. */
static double unknown_count(const Model *model, SampleCounts known)
{
    double unit = weight_unit(model), rarest = known.total,
           most = stored_option(model, "max_df", 1) * known.total;

    for (int32 i = 0; i < model->n_features; i++)
        rarest = known.counts[i] > 0 ? fmin(rarest, known.counts[i]) : rarest;
    if (model->n_features < stored_option(model, "max_features", INFINITY))
        return fmin(rarest, stored_option(model, "min_df", INFINITY) * unit) - unit;
    for (int32 i = 0; i < model->waiting.count; i++)
        if (model->waiting.sample_counts[i] <= most)
            rarest = fmax(rarest, model->waiting.sample_counts[i] + unit);
    return rarest - unit;
}

/* Counts are divided by this, since heavy weights make no evidence stronger. */
static double mean_weight(const Model *model, SampleCounts known)
{
    return fmax(fmin(1, weight_unit(model)), known.total / (double)Max(1, model->fit.n_samples));
}

/* How many of the model's samples had each feature of the source. */
static double *look_up_counts(OpenModel *open, const Dataset *dataset, SampleCounts known)
{
    Runtime *runtime = &open->job->runtime;
    const Model *model = open->model;
    const NameIndex *features = &model_features(open)->index;

    double *counts = ALLOCATE(runtime, double, dataset->matrix.n_features),
           unknown = unknown_count(model, known);

    for (int32 i = 0; i < dataset->matrix.n_features; i++) {
        int32 feature = name_index_find(features, dataset->feature_names[i]);
        int32 place = feature == NOT_FOUND
                          ? waiting_find(&model->waiting, dataset->feature_names[i])
                          : NOT_FOUND;

        /* A waiting feature may have been counted only since the fit. */
        counts[i] = feature != NOT_FOUND ? known.counts[feature]
                    : place != NOT_FOUND ? fmax(unknown, model->waiting.sample_counts[place])
                                         : unknown;
        counts[i] = fmax(0.5, fmin(known.total, counts[i]) / mean_weight(model, known));
        counts[i] = fmin(known.total, counts[i]);
        CHECK_FOR_INTERRUPTS();
    }
    return counts;
}

static double expected_count(const Search *self, int32 feature)
{
    return self->old_counts[feature] / self->old_total * self->dataset->matrix.n_samples;
}

static double lift_of(const Search *self, int32 feature)
{
    return self->counts[feature] / expected_count(self, feature);
}

static double divergence(double count, double total, double rate)
{
    return (count > 0 ? count * log(count / total / rate) : 0) +
           (count < total ? (total - count) * log((1 - count / total) / (1 - rate)) : 0);
}

/* The log-likelihood ratio of two rates against one. Chance reaches s less than once in eˢ times.
 */
static double surprise_of(const Search *self, int32 feature)
{
    double count = self->counts[feature], total = self->dataset->matrix.n_samples;

    if (count < FEWEST_SAMPLES || lift_of(self, feature) < LEAST_LIFT)
        return 0;

    double rate = (count + self->old_counts[feature]) / (total + self->old_total);

    return divergence(count, total, rate) +
           divergence(self->old_counts[feature], self->old_total, rate);
}

/* The feature whose rise is least likely to be chance, or NOT_FOUND if none is beyond chance. */
static int32 find_lead(const Search *self)
{
    int32 n_features = self->dataset->matrix.n_features, lead = NOT_FOUND;
    double most = log(n_features / FALSE_ALARMS);

    for (int32 i = 0; i < n_features; i++) {
        double surprise = surprise_of(self, i);

        lead = surprise > most ? i : lead;
        most = Max(most, surprise);
        CHECK_FOR_INTERRUPTS();
    }
    return lead;
}

static void add_to_counts(double *counts, const Sample *sample, double amount)
{
    for (int32 i = 0; i < sample->count; i++)
        counts[sample->entries[i].index] += amount;
}

/* Gives the theme's features a weight above 0, and returns its lift. */
static double weigh_features(const Search *self, int32 lead)
{
    const Matrix *matrix = &self->dataset->matrix;
    double count = 0, expected = 0;

    memset(self->with_lead, 0, sizeof(double) * matrix->n_features);
    for (int32 j = 0; j < matrix->n_samples; j++) {
        for (int32 i = 0; !self->is_taken[j] && i < matrix->samples[j].count; i++)
            if (matrix->samples[j].entries[i].index == lead)
                add_to_counts(self->with_lead, &matrix->samples[j], 1);
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 i = 0; i < matrix->n_features; i++) {
        bool belongs =
            self->with_lead[i] > 0 &&
            self->with_lead[i] >= LEAST_COMPANY * (self->counts[i] - expected_count(self, i)) &&
            surprise_of(self, i) >= COMPANION_SURPRISE;

        self->weights[i] = belongs ? log(lift_of(self, i)) * sqrt(self->with_lead[i]) : 0;
        count += belongs ? self->counts[i] : 0;
        expected += belongs ? expected_count(self, i) : 0;
    }
    return count / expected;
}

/* Adds the theme's samples to it, and takes them out of the search. */
static void take_members(const Search *self, int32 lead, Theme *theme)
{
    const Matrix *matrix = &self->dataset->matrix;
    bool *is_member = ALLOCATE(self->runtime, bool, matrix->n_samples);

    for (int32 j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];
        double overlap = 0;

        for (const Entry *each = sample->entries;
             !self->is_taken[j] && each < sample->entries + sample->count; each++) {
            overlap += self->weights[each->index];
            is_member[j] |= each->index == lead || (self->weights[each->index] > 0 &&
                                                    lift_of(self, each->index) >= TELLING_LIFT);
        }
        if (is_member[j])
            theme_add(self->runtime, theme, self->dataset, j, overlap / pow(sample->count, 0.25));
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 j = 0; j < matrix->n_samples; j++) {
        if (is_member[j])
            add_to_counts(self->counts, &matrix->samples[j], -1);
        self->is_taken[j] |= is_member[j];
    }
    RELEASE(self->runtime, is_member);
}

static List *heaviest_features(const Search *self)
{
    const Dataset *dataset = self->dataset;
    Ranked items[PHRASES];
    Ranking best = {items, PHRASES};
    List *names = NIL;

    for (int32 i = 0; i < dataset->matrix.n_features; i++)
        if (self->weights[i] > 0)
            ranking_offer(&best, self->weights[i], i);
    ranking_sort(&best);
    for (const Ranked *each = items; each < items + best.count; each++)
        names = lappend(names, (char *)(dataset->displays && dataset->displays[each->index]
                                            ? dataset->displays
                                            : dataset->feature_names)[each->index]);
    return names;
}

static SampleCounts require_counts(OpenModel *open)
{
    SampleCounts known = model_sample_counts(open);

    if (is_dense(&open->model->rules.input))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("emerging needs a document or sparse model, not a dense one"),
                errhint("To find dense samples that are new in kind, use nnmf.residual()."));
    if (!known.counts || known.total == 0)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the model does not know how common its features are"),
                errhint("Refit or refresh it once."));
    return known;
}

/* Format 1 does not list the features that max_df removed, so those must not pass for new. */
static void excuse_common(const Search *self, const Model *model)
{
    double most = stored_option(model, "max_df", 1);

    for (int32 i = 0; most < 1 && !model->sample_counts && i < self->dataset->matrix.n_features;
         i++)
        if (self->counts[i] > most / LEAST_LIFT * self->dataset->matrix.n_samples)
            self->old_counts[i] = fmax(self->old_counts[i], most * self->old_total);
}

Emerging find_emerging(OpenModel *open, Source *source, int32 most)
{
    Job *job = open->job;
    Runtime *runtime = &job->runtime;
    const Model *model = open->model;
    SampleCounts known = require_counts(open);
    SourceScoring scoring = source_scoring_begin(open, source, WITH_TEXTS);
    Emerging found = {0, themes_create(runtime, most + 1, EMERGING_EXAMPLES),
                      ALLOCATE(runtime, double, most)};
    Rules rules = model->rules;

    model_need(open, SECTION(WAITING) | SECTION(SOURCE));
    rules.text.pieces = false;

    double room = fmin(MOST_SOURCE_BYTES, (double)job->heap.limit / BYTES_PER_SOURCE_BYTE);
    Dataset *dataset = ALLOCATE(runtime, Dataset, 1);

    *dataset = reading_end(read_drawn(source, &scoring.layout, &rules.text, room, &found.fraction),
                           FEWEST_SAMPLES);
    if (dataset->state == DATASET_READ)
        dataset_tidy(runtime, dataset, &rules);

    int32 n_features = dataset->matrix.n_features;
    Search self = {runtime,
                   dataset,
                   known.total / mean_weight(model, known),
                   look_up_counts(open, dataset, known),
                   matrix_count_samples(runtime, &dataset->matrix),
                   ALLOCATE(runtime, double, n_features),
                   ALLOCATE(runtime, double, n_features),
                   ALLOCATE(runtime, bool, dataset->matrix.n_samples)};
    List *features = NIL;

    excuse_common(&self, model);
    for (int32 lead; found.count < most && (lead = find_lead(&self)) != NOT_FOUND; found.count++) {
        found.lifts[found.count] = weigh_features(&self, lead);
        features = lappend(features, heaviest_features(&self));
        take_members(&self, lead, &found.themes[found.count]);
    }
    if (found.count > 0 && dataset->texts) {
        for (int32 j = 0; j < dataset->matrix.n_samples; j++)
            if (!self.is_taken[j])
                theme_add(runtime, &found.themes[found.count], dataset, j, 0);
        find_phrases(job, &rules.text, found.themes, found.count, found.count + 1, PHRASES);
    }
    for (int t = 0; t < list_length(features); t++)
        found.themes[t].phrases =
            found.themes[t].phrases ? found.themes[t].phrases : list_nth(features, t);
    return found;
}
