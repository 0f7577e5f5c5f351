#include "core/solve/rehearsal.h"

#include <string.h>

#include "core/data/ranking.h"
#include "core/linalg/svd.h"
#include <math.h>

/* A fit with fewer multiply-adds in a product, or fewer iterations, is over too soon to gain. */
#define LEAST_WORK 1e7
#define FEWEST_ITERATIONS 10

/* A stand-in must have at most this part of the items, or of a dense matrix's shorter side. */
#define SPARSE_PART 0.7
#define DENSE_PART 0.25

/* The misfit of heavy features falls faster than that of all, so it gets a wider tolerance. */
#define SPARSE_LENIENCE 2

/*
 * A sample is lost if it keeps less than this part of its squared norm. Lost samples may have a
 * component of their own, which no later iteration would find, so they must weigh little.
 */
#define LOST_SAMPLE 0.1
#define MOST_LOST 0.02

bool may_rehearse(const Workload *workload, const SolveSettings *settings)
{
    return settings->method->takes_shortcuts && settings->start == START_NNDSVD &&
           !settings->is_start && settings->max_iterations >= FEWEST_ITERATIONS &&
           !is_penalized(&settings->objective) && workload->operand.precision == SINGLE &&
           (double)workload->operand.n_stored * settings->rank >= LEAST_WORK;
}

static int32_t items_to_keep(const Operand *operand, Side side, int rank)
{
    return (int32_t)smaller(operand->count[side],
                            side == FEATURES ? 3000 + 30 * rank : 20000 + 200 * rank);
}

/* Keeps the heaviest features, or draws samples with chances that go by their weights. */
static Selection select_items(Runtime *runtime, const Operand *operand, Side side,
                              const double *squares, int32_t wanted, Random random)
{
    int32_t count = operand->count[side];
    Ranking best = ranking_create(runtime, wanted);
    Selection selection = {0, ALLOCATE(runtime, int32_t, count)};

    for (int32_t i = 0; wanted < count && i < count; i++) {
        ranking_offer(&best, side == SAMPLES ? squares[i] / random_uniform(random, i) : squares[i],
                      i);
        runtime->poll(runtime);
    }
    for (int32_t place = 0; place < best.count; place++)
        selection.numbers[best.items[place].index] = 1;
    for (int32_t i = 0; i < count; i++)
        selection.numbers[i] = selection.numbers[i] || wanted == count ? selection.count++ : -1;
    RELEASE(runtime, best.items);
    return selection;
}

static bool loses_samples(Runtime *runtime, const Operand *part, Selection samples,
                          const double *squares, int32_t count)
{
    double *kept = operand_squares(runtime, part, SAMPLES), lost = 0, all = 0;

    for (int32_t j = 0; j < count; j++) {
        if (samples.numbers[j] >= 0) {
            all += squares[j];
            lost += kept[samples.numbers[j]] < LOST_SAMPLE * squares[j] ? squares[j] : 0;
        }
    }
    RELEASE(runtime, kept);
    return lost > MOST_LOST * all;
}

/* The other rows start at zero, which leaves their items out of the first update of the other side.
 */
static void spread_rows(Runtime *runtime, Factor *factor, Selection selection, int32_t count)
{
    if (selection.count == count)
        return;

    Factor whole = factor_create(runtime, count, factor->rank, SINGLE);

    for (int32_t i = 0; i < count; i++) {
        if (selection.numbers[i] >= 0)
            memcpy(factor_row(&whole, i), factor_row(factor, selection.numbers[i]),
                   sizeof(float) * factor->stride);
        runtime->poll(runtime);
    }
    factor_release(runtime, factor);
    *factor = whole;
}

/* Fits the stand-in from a start, and releases it. */
static Factors rehearse(const Workload *whole, Operand stand_in, const SolveSettings *settings,
                        double lenience, Factors start)
{
    Workload workload = *whole;
    Run run = {start};

    workload.operand = stand_in;
    workload.blocks = blocks_create(whole->runtime, &workload.operand, whole->rank);
    descend(&workload, settings->method,
            (Stopping){lenience * settings->tolerance, settings->max_iterations, .quiet = true,
                       .is_rough = true},
            0, &run);
    workload_release(&workload);
    return run.factors;
}

/* Returns no factors if the stand-in loses samples. */
static Factors rehearse_sparse(const Workload *workload, const SolveSettings *settings,
                               Random random)
{
    Runtime *runtime = workload->runtime;
    const Operand *whole = &workload->operand;
    Selection selections[2];
    double *squares[2];
    Factors start = {0};

    for (Side side = FEATURES; side <= SAMPLES; side++) {
        squares[side] = operand_squares(runtime, whole, side);
        selections[side] =
            select_items(runtime, whole, side, squares[side],
                         items_to_keep(whole, side, settings->rank), random_branch(random, 3));
    }

    Operand part = operand_select(runtime, whole, selections);

    if (loses_samples(runtime, &part, selections[SAMPLES], squares[SAMPLES],
                      whole->count[SAMPLES])) {
        operand_release(runtime, &part);
    } else {
        start = rehearse(workload, part, settings, SPARSE_LENIENCE,
                         start_nndsvd(runtime, &part, settings->rank, random, false, NULL));
        spread_rows(runtime, &start.basis, selections[FEATURES], whole->count[FEATURES]);
        spread_rows(runtime, &start.scores, selections[SAMPLES], whole->count[SAMPLES]);
    }
    for (Side side = FEATURES; side <= SAMPLES; side++) {
        RELEASE(runtime, squares[side]);
        RELEASE(runtime, selections[side].numbers);
    }
    return start;
}

static Factors rehearse_dense(const Workload *workload, const SolveSettings *settings,
                              Random random)
{
    Operand thin = workload->operand;
    Factors svd,
        start = start_nndsvd(workload->runtime, &thin, settings->rank, random, false, &svd);

    thin.dense = (Factor){0};
    thin.thin[FEATURES] = svd.basis;
    thin.thin[SAMPLES] = svd.scores;
    return rehearse(workload, thin, settings, 1, start);
}

Factors start_rehearsed(Workload *workload, const SolveSettings *settings, Random random)
{
    const Operand *whole = &workload->operand;
    double n_features = whole->count[FEATURES], n_samples = whole->count[SAMPLES];
    int rank = settings->rank;
    Factors start = {0};

    if (!operand_is_sparse(whole) && svd_width(rank) <= DENSE_PART * fmin(n_features, n_samples))
        start = rehearse_dense(workload, settings, random);
    else if (operand_is_sparse(whole) &&
             items_to_keep(whole, FEATURES, rank) + items_to_keep(whole, SAMPLES, rank) <=
                 SPARSE_PART * (n_features + n_samples))
        start = rehearse_sparse(workload, settings, random);
    return start.basis.values ? start
                              : start_nndsvd(workload->runtime, whole, rank, random, false, NULL);
}
