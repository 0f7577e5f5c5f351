/* An update of a mixture: the new samples are mixed in, and the old members stay where they are. */
#include "core/families/mixture/mixing.h"

#include <math.h>

/* A component keeps at least this part of one sample, so that it keeps its shape. */
#define LEAST_SIZE 0.01
/* While new samples are first dealt out, a component counts as this part of a mean one at least. */
#define LEAST_GUIDE 0.25

Fit mixture_update(Runtime *runtime, const Updating *updating)
{
    const Matrix *matrix = updating->matrix;
    const Mixture *old = updating->earlier.state;
    Basis earlier = updating->earlier.basis;
    int rank = earlier.values.rank;
    double sizes[MAX_RANK], guiding_sizes[MAX_RANK], old_weight = 0,
                                                     new_weight = matrix_total_weight(matrix);

    for (int c = 0; c < rank; c++)
        old_weight += sizes[c] = updating->decay * old->sizes[c];
    if (updating->summary->norm == 0)
        return fit_of_known(
            runtime, mixture_create(runtime, basis_unchanged(runtime, &earlier), old, sizes));

    /* A component whose members have been forgotten can still win new ones. */
    for (int c = 0; c < rank; c++) {
        sizes[c] = fmax(sizes[c], LEAST_SIZE * fmin(new_weight / matrix->n_samples,
                                                    old_weight > 0 ? old_weight : INFINITY));
        guiding_sizes[c] = old_weight > 0 ? fmax(sizes[c], LEAST_GUIDE * old_weight / rank) : 1;
    }

    Learned guide = mixture_create(runtime, earlier, old, guiding_sizes);
    Factor start = score_once(runtime, &guide, (Objective){0}, matrix);
    Mixing mixing = {matrix,
                     updating->summary,
                     *old,
                     .steering = {.count = rank, .seeds = (Seeds *)updating->seeds},
                     .earlier = &earlier,
                     .earlier_sizes = sizes,
                     .kept = updating->fixed,
                     .tolerance = updating->tolerance,
                     .max_iterations =
                         1 + update_rounds(updating, new_weight / (old_weight + new_weight))};
    Fit fit = mix(runtime, &mixing, &start);

    factor_release(runtime, &start);
    factor_release(runtime, &earlier.values);
    fit.converged = true;
    fit.reached_limit = false;
    measure_mixed(runtime, matrix, &fit);
    return fit;
}
