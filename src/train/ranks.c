#include "postgres.h"

#include "core/fit/fit.h"
#include "train/emerged.h"
#include "train/inspection.h"
#include "train/ranks.h"
#include "util/utf8.h"

/* The default l2_scores changes little with the rank, so the search has that of this one. */
#define USUAL_RANK 10

/* A topic with less than this of a mean share is left over. */
#define LEAST_PART_OF_MEAN 0.02

/* A search is repeated on a table so many times as large, and heeded if it adds this part. */
#define FAR_LARGER 4
#define CLEARLY_MORE 0.25

void plan_rank(Options *options, const Lineage *lineage)
{
    const Model *earlier = lineage ? lineage->earlier.model : NULL;

    options->finds_rank = options->lacks_rank && options->method->family->find_rank &&
                          (options->rank == 0 || (earlier && earlier->found.rank > 0));
    if (options->finds_rank && earlier && family_of(earlier)->rank == RANK_GIVEN)
        options->rank = Max(options->rank, shown_rank(earlier));
}

static int rank_of_labels(const MethodSpec *method, const Dataset *dataset)
{
    if (dataset->n_labels == 0)
        refuse_no_labels(psprintf("method \"%s\"", method->name));
    if (dataset->n_labels < method->family->fewest_labels && !dataset->label_sets)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("method \"%s\" needs at least two labels, but the only one is \"%s\"",
                       method->name, from_utf8(dataset->label_names[0])),
                errhint("It learns what tells labels apart. Add samples with another label, such "
                        "as \"other\", or use the method centroid."));
    return dataset->n_labels;
}

static int search_rank(const Training *training)
{
    Job *part = job_create_part(training->job);
    Options options = options_for_start(&training->options);
    const Matrix *matrix = &training->dataset.matrix;

    choose_l2_scores(&options, matrix, USUAL_RANK);
    part->runtime.report(&part->runtime, PHASE_STARTING, 0, NAN);

    Fitting fitting = fitting_for(&options, matrix, NULL);
    int rank = fitting.family->find_rank(&part->runtime, &fitting);

    job_delete(part);
    return rank;
}

/* A model that was fitted on a small part of today's table may have missed any number of themes. */
static bool has_outgrown(const Training *training, const Model *earlier)
{
    return earlier->found.counts &&
           training->weights.total_weight >= FAR_LARGER * earlier->found.total;
}

/* A refit keeps the earlier components, whatever a new search would give, and only adds to them. */
static void find_rank(Training *training)
{
    Options *options = &training->options;
    const Model *earlier = options->rank > 0 ? training->lineage->earlier.model : NULL;
    const Weights *now = &training->weights;
    const Matrix *matrix = &training->dataset.matrix;
    bool by_counts = options->method->family->has_topics && !matrix->dense &&
                     matrix->n_features > matrix->n_tail;
    int known = !earlier                  ? 0
                : earlier->found.rank > 0 ? earlier->found.rank
                                          : options->rank,
        added = 0;

    if (!earlier || (by_counts ? has_outgrown(training, earlier) : earlier->found.rank > 0))
        added = Max(0, search_rank(training) - known);
    if (earlier && by_counts && added < CLEARLY_MORE * known)
        added = find_emerged(training);
    options->rank += added;
    training->found.rank = Min(MAX_RANK, known + added);
    if (by_counts && !training->found.counts)
        training->found = (FoundRank){training->found.rank, now->counts, now->total_weight};
}

void settle_rank(Training *training)
{
    Options *options = &training->options;
    const Dataset *dataset = &training->dataset;
    RankSource source = options->method->family->rank;

    if (options->finds_rank)
        find_rank(training);
    if (source == RANK_GIVEN) {
        /* An embedding can have more topics than dimensions. */
        check_rank_for_data(options->n_samples,
                            dataset->matrix.n_tail > 0 ? PG_INT32_MAX : dataset->matrix.n_features,
                            options->rank);
        options->rank += count_dropped(options, training->lineage);
    } else {
        options->rank = source == RANK_OF_LABELS ? rank_of_labels(options->method, dataset)
                                                 : dataset->matrix.n_samples;
    }
    check_rank_limit(options->rank);
    choose_l2_scores(options, &dataset->matrix, options->rank);
}

void shed_unused(const Training *training, Fit *fit, Model *model)
{
    Runtime *runtime = &training->job->runtime;
    Learned *learned = &fit->learned;
    int rank = model->rank, order[MAX_RANK];

    if (!training->options.finds_rank || training->lineage || !learned->family->has_topics)
        return;
    while (rank > 1 && fit->shares[rank - 1] < LEAST_PART_OF_MEAN / model->rank)
        rank--;
    if (rank == model->rank)
        return;

    Factor heirs = factor_create(runtime, model->rank, rank, DOUBLE);

    for (int c = 0; c < model->rank; c++)
        order[c] = c < rank ? c : UNMATCHED;
    for (int c = 0; c < rank; c++)
        factor_set(&heirs, c, c, 1);
    basis_reorder(runtime, &learned->basis, order);
    model->rank = model->found.rank = learned->basis.values.rank = rank;
    learned->family->pass_on(runtime, learned->state, &heirs, learned);
    shares_of(fit->shares, rank, fit->shares);
}
