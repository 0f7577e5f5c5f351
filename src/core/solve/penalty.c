#include "core/solve/penalty.h"
#include <math.h>

/* A component with a smaller norm is empty. */
#define SMALLEST_NORM 1e-10

Penalty *penalty_create(Runtime *runtime, const Objective *objective, double squared_norm,
                        int32_t n_features, int rank)
{
    Penalty *penalty = ALLOCATE(runtime, Penalty, 1);

    penalty->objective = *objective;
    penalty->basis_weight = objective->l1_basis * squared_norm / (rank * sqrt(n_features));
    penalty->caution = 1;
    return penalty;
}

void penalty_release(Runtime *runtime, Penalty *penalty)
{
    if (penalty)
        RELEASE(runtime, penalty->sample_norms);
    RELEASE(runtime, penalty);
}

static double reciprocal_norm(const Factor *gram, int component)
{
    double norm = sqrt(factor_get(gram, component, component));

    return norm > SMALLEST_NORM ? 1 / norm : 0;
}

void penalty_for_basis(Runtime *runtime, Penalty *penalty, const Factor *basis,
                       const Factor *const grams[2], const double *usage)
{
    double sums[MAX_RANK] = {0};

    if (penalty->basis_weight > 0)
        factor_sums(runtime, basis, NULL, sums);
    penalty->side = FEATURES;
    for (int c = 0; c < basis->rank; c++) {
        double reciprocal = reciprocal_norm(grams[FEATURES], c);
        double slope = penalty->basis_weight * sums[c] * pow(reciprocal, 3);

        penalty->shift[c] = penalty->basis_weight * reciprocal;
        penalty->pull[c] = (1 + penalty->caution) * slope;
        penalty->ridge[c] = penalty->caution * slope +
                            penalty->objective.l1_scores * usage[c] * reciprocal +
                            penalty->objective.l2_scores * factor_get(grams[SAMPLES], c, c);
    }
}

void penalty_for_scores(Penalty *penalty, const Factor *basis_gram)
{
    penalty->side = SAMPLES;
    for (int c = 0; c < basis_gram->rank; c++) {
        double square = factor_get(basis_gram, c, c);

        penalty->shift[c] = penalty->objective.l1_scores * sqrt(square);
        penalty->pull[c] = 0;
        penalty->ridge[c] = penalty->objective.l2_scores * square;
    }
}

void penalty_apply(const Penalty *penalty, const Factor *factor, int32_t first, int count,
                   void *products)
{
    const Factor x = *factor, b = {products, count, x.rank, x.stride, x.precision};

    for (int row = 0; row < count; row++) {
        double size = penalty->side == SAMPLES ? penalty->sample_norms[first + row] : 1;

        for (int c = 0; c < x.rank; c++)
            factor_set(&b, row, c,
                       factor_get(&b, row, c) + penalty->pull[c] * factor_get(&x, first + row, c) -
                           size * penalty->shift[c]);
    }
}

double penalty_on_basis(Runtime *runtime, const Penalty *penalty, const Factor *basis,
                        const Factor *gram)
{
    double sums[MAX_RANK], total = 0;

    if (penalty->basis_weight == 0)
        return 0;
    factor_sums(runtime, basis, NULL, sums);
    for (int c = 0; c < basis->rank; c++)
        total += sums[c] * reciprocal_norm(gram, c);
    return penalty->basis_weight * total;
}

void prepare_diagonal(const Penalty *penalty, const Factor *gram, const Factor *reciprocals,
                      double least)
{
    for (int c = 0; c < gram->rank; c++) {
        double diagonal = factor_get(gram, c, c) + (penalty ? penalty->ridge[c] : 0);

        factor_set(gram, c, c, diagonal);
        factor_set(reciprocals, 0, c, diagonal > least ? 1 / diagonal : 0);
    }
}
