#include "core/fit/fit.h"

#include <math.h>

#include "core/data/ranking.h"
#include "core/solve/ncw.h"
#include "core/solve/penalty.h"

/* The old samples hold the basis in place, so an update needs few rounds unless they are few. */
#define MOST_ROUNDS 10

Fit fit_begin(Runtime *runtime, Learned learned, int rank, int max_iterations)
{
    return (Fit){learned, .shares = ALLOCATE(runtime, double, rank),
                 .objectives = ALLOCATE(runtime, double, max_iterations)};
}

Fit fit_of_known(Runtime *runtime, Learned learned)
{
    Fit fit = fit_begin(runtime, learned, learned.basis.values.rank, 1);

    runtime->report(runtime, PHASE_PROJECTING, 0, NAN);
    fit.iterations = 1;
    fit.converged = true;
    return fit;
}

void shares_of(const double *amounts, int rank, double *shares)
{
    double total = 0;

    for (int c = 0; c < rank; c++)
        total += amounts[c];
    for (int c = 0; c < rank; c++)
        shares[c] = total > 0 ? amounts[c] / total : amounts[c];
}

void fit_measure_shares(Runtime *runtime, const Matrix *matrix, const Scores *scores, Fit *fit)
{
    double totals[MAX_RANK] = {0}, strengths[MAX_RANK];

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        runtime->poll(runtime);
        scores_strengths(scores, j, strengths);
        for (int c = 0; c < scores->values.rank; c++)
            totals[c] += sample_weight(matrix, j) * strengths[c];
    }
    shares_of(totals, scores->values.rank, fit->shares);
}

static double total_objective(Runtime *runtime, const Matrix *matrix, const double *divisors,
                              const Scores *scores)
{
    const Projector *projector = scores->scorer->projector;
    const Objective *objective = &projector->objective;
    const Factor *basis = &projector->basis.values;
    Penalty *penalty = penalty_create(runtime, objective, 1, basis->count, basis->rank);
    double on_basis = penalty_on_basis(runtime, penalty, basis, &projector->gram), total = 0;

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        double norm = scores->norms[j] / (divisors ? divisors[j] : 1);

        total +=
            (scores->objectives[j] + on_basis) * norm * (objective->loss == LOSS_KL ? 1 : norm);
        runtime->poll(runtime);
    }
    penalty_release(runtime, penalty);
    return total;
}

void fit_measure_scores(Runtime *runtime, const Matrix *matrix, const double *divisors,
                        const Scores *scores, Fit *fit)
{
    fit_measure_shares(runtime, matrix, scores, fit);
    for (int32_t j = 0; matrix->weights && j < matrix->n_samples; j++)
        scores->errors[j] *= sqrt(matrix->weights[j]);
    fit->error = vector_norm(scores->errors, matrix->n_samples);
    fit->objective = total_objective(runtime, matrix, divisors, scores);
}

void fit_measure(Runtime *runtime, const Matrix *matrix, bool keeps_scores, Fit *fit)
{
    double *divisors = sample_divisors(runtime, matrix, false, LOSS_FROBENIUS);
    Scorer *scorer = scorer_create(runtime, &fit->learned, (Objective){0});
    Scores scores = score(runtime, scorer, (ProjectionRequest){matrix, true});

    fit_measure_scores(runtime, matrix, divisors, &scores, fit);
    if (keeps_scores) {
        fit->scores = scores.values;
        scores.values = (Factor){0};
    }
    scores_release(runtime, &scores);
    scorer_release(runtime, scorer);
    RELEASE(runtime, divisors);
}

void learned_reorder(Runtime *runtime, Learned *learned, const int *order)
{
    basis_reorder(runtime, &learned->basis, order);
    if (learned->state)
        learned->family->reorder(learned->state, order, learned->basis.values.rank);
}

bool fit_renumber(Runtime *runtime, Fit *fit, int first)
{
    int rank = fit->learned.basis.values.rank, order[MAX_RANK] = {0};
    Ranked ranked[MAX_RANK];
    Ranking ranking = {.items = ranked, .capacity = rank};
    bool moved = false;

    for (int c = 0; c < first; c++)
        order[c] = c;
    for (int c = first; c < rank; c++)
        ranking_offer(&ranking, fit->shares[c], c);
    ranking_sort(&ranking);
    for (int place = 0; place < ranking.count; place++) {
        fit->shares[first + place] = ranked[place].value;
        order[first + place] = ranked[place].value > 0 ? ranked[place].index : -1;
        moved |= ranked[place].index != first + place;
    }
    learned_reorder(runtime, &fit->learned, order);
    return moved;
}

Basis basis_unchanged(Runtime *runtime, const Basis *earlier)
{
    Basis basis = basis_from_weights(runtime, earlier->values);

    for (int c = 0; c < basis.values.rank; c++)
        basis.scales[c] *= earlier->scales[c];
    if (earlier->stored == SINGLE)
        basis_round(runtime, &basis);
    return basis;
}

int update_rounds(const Updating *updating, double new_part)
{
    return (int)smaller(updating->max_iterations, 1 + (int64_t)(new_part * MOST_ROUNDS));
}

Factor mean_of_components(Runtime *runtime, const Factor *values, const bool *chosen,
                          const double *amounts, const double *units)
{
    Factor mean = factor_create(runtime, values->count, 1, DOUBLE);
    double total = 0;

    for (int c = 0; c < values->rank; c++)
        total += chosen[c] ? amounts[c] : 0;
    for (int c = 0; c < values->rank; c++) {
        double multiplier = (total > 0 ? amounts[c] / total : 1) * units[c];

        for (int32_t i = 0; chosen[c] && i < mean.count; i++)
            *(double *)factor_row(&mean, i) += multiplier * factor_get(values, i, c);
        runtime->poll(runtime);
    }
    return mean;
}

Factor pass_on_scores(Runtime *runtime, const Factor *scores, const Factor *heirs, int rank)
{
    Factor passed = factor_create(runtime, scores->count, rank, DOUBLE);

    for (int32_t j = 0; j < scores->count; j++) {
        double *row = factor_row(&passed, j);

        for (int c = 0; c < heirs->count; c++)
            for (int d = 0; factor_get(scores, j, c) != 0 && d < rank; d++)
                row[d] += factor_get(scores, j, c) * factor_get(heirs, c, d);
        runtime->poll(runtime);
    }
    return passed;
}

bool all_in_range(const double *values, int64_t count, double low, double high)
{
    bool within = true;

    for (int64_t i = 0; i < count; i++)
        within &= values[i] >= low && values[i] <= high;
    return within;
}
