/*
 * A sample is novel if much of it is in features that have become far commoner. The novel samples
 * get a model of their own, and those of its components count that are large and unlike all old
 * ones.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/data/subsets.h"
#include "core/fit/fit.h"
#include "core/linalg/gram.h"
#include "core/linalg/linkage.h"
#include "train/emerged.h"

#define LEAST_LIFT 2.5
#define LEAST_NOVEL_PART 0.2

/* A feature's earlier count is raised by this, so that a rare one does not rise by chance. */
#define EXTRA_SAMPLES 2

/* A new theme has so many samples, and this part of a mean component's. */
#define FEWEST_SAMPLES 8
#define LEAST_PART_OF_MEAN 0.15

/* The cosines from which two new components are one theme, and a new one is an old theme. */
#define ONE_THEME 0.15
#define OLD_THEME 0.65

static Matrix novel_samples(Runtime *runtime, const Training *training, const FoundRank *then)
{
    const Matrix *matrix = &training->dataset.matrix;
    const Weights *now = &training->weights;
    double growth = now->total_weight / then->total,
           extra = EXTRA_SAMPLES * now->least_weight * fmax(1, growth);
    bool *is_novel = ALLOCATE(runtime, bool, matrix->n_samples);

    for (int32 j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];
        double balance = 0;

        for (const Entry *each = sample->entries; each < sample->entries + sample->count; each++) {
            bool has_risen = now->counts[each->index] >=
                             LEAST_LIFT * (growth * then->counts[each->index] + extra);

            balance += each->value * (has_risen - LEAST_NOVEL_PART);
        }
        is_novel[j] = balance > 0 && sample_weight(matrix, j) > 0;
        CHECK_FOR_INTERRUPTS();
    }
    return matrix_select(runtime, matrix, is_novel);
}

/* Among themselves, the samples of one theme fall into parts that the whole table would not show.
 */
static Fit with_parts_joined(Runtime *runtime, Fit parts)
{
    const Factor *values = &parts.learned.basis.values;
    Factor cosines = cosines_of_components(runtime, values);
    double worth[MAX_RANK];
    int groups[MAX_RANK],
        count = group_by_linkage(runtime, &cosines,
                                 copy_values(runtime, parts.shares, values->rank, values->rank),
                                 ONE_THEME, groups);
    Basis basis = {factor_create(runtime, values->count, Max(1, count), DOUBLE),
                   ALLOCATE(runtime, double, count)};
    Fit themes = {.shares = ALLOCATE(runtime, double, basis.values.rank)};

    for (int group = 0; group < count; group++) {
        bool chosen[MAX_RANK];

        for (int c = 0; c < values->rank; c++) {
            chosen[c] = groups[c] == group;
            themes.shares[group] += chosen[c] ? parts.shares[c] : 0;
        }

        Basis joined =
            parts.learned.family->merge(runtime, &parts.learned, chosen, parts.shares, worth);

        basis_copy_component(runtime, &basis, group, &joined, 0);
        basis_release(runtime, &joined);
    }
    themes.learned.basis = basis;
    return themes;
}

static Fit fit_novel(Runtime *runtime, const Training *training, const Matrix *novel)
{
    Options options = options_for_start(&training->options);
    MatrixSummary summary = matrix_summarize(runtime, novel);
    Fitting fitting = fitting_for(&options, novel, &summary);

    runtime->report = report_nothing;
    fitting.settings.rank = fitting.family->find_rank(runtime, &fitting);
    return with_parts_joined(runtime, fitting.family->fit(runtime, &fitting));
}

/*
 * The earlier model as it was when it last grew. Since then, updates and refits may have put a new
 * theme into one of its components, so the features that have risen are scaled back.
 */
static Lineage *lineage_as_it_was(Runtime *runtime, const Lineage *lineage)
{
    const Model *model = lineage->earlier.model;
    Lineage *then = ALLOCATE(runtime, Lineage, 1);
    Basis *basis = ALLOCATE(runtime, Basis, 1);

    *basis = *lineage->earlier.basis;
    basis->values = factor_copy(runtime, &basis->values);
    for (int32 i = 0; model->sample_counts && i < model->n_features; i++) {
        double *row = factor_row(&basis->values, i),
               expected = (model->found.counts[i] + weight_unit(model)) *
                          (model->total_weight / model->found.total);

        for (int c = 0; model->sample_counts[i] > expected && c < model->rank; c++)
            row[c] *= model->components[c].is_fixed ? 1 : expected / model->sample_counts[i];
        CHECK_FOR_INTERRUPTS();
    }
    *then = *lineage;
    then->earlier.basis = basis;
    return then;
}

/* Keeps the components of the novel samples that are themes of their own. */
static void keep_new_themes(Runtime *scratch, Training *training, const Model *outline,
                            const Matrix *novel)
{
    Runtime *runtime = &training->job->runtime;
    const Lineage *then = lineage_as_it_was(runtime, training->lineage);
    Unpacked earlier = then->earlier;
    const Matrix *all = &training->dataset.matrix;
    Fit fit = fit_novel(scratch, training, novel);
    Factor *themes = &fit.learned.basis.values;
    Model later = *outline;
    double part = matrix_total_weight(novel) / matrix_total_weight(all), norms[MAX_RANK];
    int64 room = Min(MAX_RANK, Min(all->n_samples, all->n_features)) - training->options.rank -
                 earlier.model->n_dropped;
    int order[MAX_RANK], count = 0;

    later.rank = themes->rank;

    const double *cosines =
        cosines_between(scratch, earlier, (Unpacked){&later, &fit.learned.basis});

    training->emerged_shares = ALLOCATE(runtime, double, themes->rank);
    for (int c = 0; c < themes->rank; c++) {
        bool is_new = count < room && fit.shares[c] * novel->n_samples >= FEWEST_SAMPLES &&
                      fit.shares[c] * part >= LEAST_PART_OF_MEAN / earlier.model->rank;

        for (int d = 0; d < earlier.model->rank; d++)
            is_new &= cosines[c * earlier.model->rank + d] < OLD_THEME;
        order[c] = UNMATCHED;
        if (is_new) {
            training->emerged_shares[count] = fit.shares[c] * part;
            order[count++] = c;
        }
    }
    if (count == 0)
        return;
    training->lineage = then;
    factor_reorder(scratch, themes, order);
    training->emerged = factor_create(runtime, themes->count, count, DOUBLE);
    factor_assign(runtime, &training->emerged, themes);
    component_norms(scratch, &training->emerged, norms);
    factor_divide(runtime, &training->emerged, norms);
}

int find_emerged(Training *training)
{
    const Model *earlier = training->lineage->earlier.model;
    Model outline = {.n_features = training->dataset.matrix.n_features,
                     .rules.input = training->weights.input,
                     .feature_names = training->dataset.feature_names};

    if (!earlier->found.counts || !models_are_comparable(earlier, &outline))
        return 0;

    Job *part = job_create_part(training->job);
    FoundRank then = found_rank_for(&training->job->runtime, earlier, &outline);
    Matrix novel = novel_samples(&part->runtime, training, &then);

    if (novel.n_samples >= FEWEST_SAMPLES)
        keep_new_themes(&part->runtime, training, &outline, &novel);
    job_delete(part);
    if (training->emerged.rank == 0)
        training->found = then;
    return training->emerged.rank;
}

void start_emerged(Training *training)
{
    const Factor *emerged = &training->emerged, *start = &training->earlier;
    int first = start->rank - emerged->rank;
    double total = 0;

    for (int c = 0; training->masses && c < first; c++)
        total += training->masses[c];
    for (int c = 0; c < emerged->rank; c++) {
        for (int32 i = 0; i < start->count; i++)
            factor_set(start, i, first + c, factor_get(emerged, i, c));
        if (training->masses)
            training->masses[first + c] = training->emerged_shares[c] * total;
        CHECK_FOR_INTERRUPTS();
    }
    factor_release(&training->job->runtime, &training->emerged);
}
