#include "core/project/projector.h"

#include <math.h>

#include "core/kernels/kernels.h"
#include "core/linalg/gram.h"
#include "core/linalg/partial_gram.h"
#include "core/project/kl_projection.h"
#include "core/project/products.h"

/* Below this fraction of ‖x‖², ‖x‖² − ‖Wh‖² has lost too many digits. */
#define CANCELLATION 1e-6

/* A sample that is this part of its reconstruction adds nothing to the error. */
#define NEGLIGIBLE 1e-100

/* Among dependent components the L1 penalty has a preference, which NNLS sees only with this. */
#define LEAST_RIDGE 1e-10

/* Scores have settled if one more sweep moves them by this part at most. */
#define MOST_SWEPT_RANK 48
#define SWEEPS 14
#define SETTLED 1e-8

/* Puts the L2 penalty on the diagonal, in proportion to each component's squared norm. */
static void add_ridge(const Projector *projector, const Factor *gram)
{
    const Objective *objective = &projector->objective;
    double ridge = fmax(objective->l2_scores, objective->l1_scores > 0 ? LEAST_RIDGE : 0);

    for (int c = 0; c < gram->rank; c++)
        factor_set(gram, c, c, factor_get(gram, c, c) + ridge * factor_get(&projector->gram, c, c));
}

static Projector *projector_of_gram(Runtime *runtime, const Basis *basis, Factor gram,
                                    Objective objective)
{
    Projector *projector = ALLOCATE(runtime, Projector, 1);
    int rank = basis->values.rank;

    *projector = (Projector){.basis = *basis,
                             .objective = objective,
                             .n_features = basis->values.count,
                             .gram = gram,
                             .norms = ALLOCATE(runtime, double, rank),
                             .equations = normal_equations_create(runtime, rank)};
    for (int c = 0; c < rank; c++)
        projector->norms[c] = sqrt(factor_get(&projector->gram, c, c));
    if (objective.loss == LOSS_KL) {
        projector->totals = ALLOCATE(runtime, double, rank);
        factor_sums(runtime, &basis->values, NULL, projector->totals);
    }
    if (is_penalized(&objective)) {
        projector->penalized = factor_copy(runtime, &projector->gram);
        add_ridge(projector, &projector->penalized);
    }
    normal_equations_set(runtime, &projector->equations,
                         is_penalized(&objective) ? &projector->penalized : &projector->gram);
    return projector;
}

Projector *projector_create(Runtime *runtime, const Basis *basis, Objective objective)
{
    return projector_of_gram(runtime, basis, gram_of(runtime, &basis->values), objective);
}

Projector *projector_of_packed(Runtime *runtime, const PackedBasis *packed, Objective objective)
{
    PackedBasis needed = *packed;

    /* Only the divergence needs all weights at once, for their totals. */
    needed.n_rows = objective.loss == LOSS_KL ? packed->n_rows : 0;

    Basis basis = basis_unpack(runtime, &needed);
    Projector *projector =
        projector_of_gram(runtime, &basis, packed_gram(runtime, packed), objective);

    factor_release(runtime, &projector->basis.values);
    projector->n_features = packed->n_rows;
    return projector;
}

/* A very sparse sample does not pay for a visit to every feature. */
static bool can_visit_all_features(int32_t n_features, const Sample *sample)
{
    return n_features <= 16 * (int64_t)sample->count + 1024;
}

void projector_release(Runtime *runtime, Projector *projector)
{
    normal_equations_release(runtime, &projector->equations);
    factor_release(runtime, &projector->gram);
    factor_release(runtime, &projector->penalized);

    RELEASE(runtime, projector->norms);
    RELEASE(runtime, projector->totals);
    RELEASE(runtime, projector);
}

/* One worker's memory. */
typedef struct Workspace {
    Factor products; /* of a batch */
    NnlsWorkspace *nnls;
    Factor swept; /* a batch and the scratch of a sweep, if scores are found that way */

    KlProjection *kl;

    /* For a sample with unknown entries. */
    PartialGram known;
    NormalEquations equations;
} Workspace;

typedef struct Projecting {
    const Runtime *runtime;
    const Projector *projector;
    ProjectionRequest request;
    Projection result;
    bool is_given; /* the scores came from elsewhere, and are only measured */
    Workspace *workspaces;
} Projecting;

static Known known_entries(const Matrix *matrix, int64_t j)
{
    const Sample *listed = matrix->only_listed ? &matrix->samples[j]
                           : matrix->gaps      ? &matrix->gaps[j]
                                               : &(Sample){0};

    return (Known){listed->entries, listed->count, matrix->only_listed};
}

/*
 * Finds the scores of all samples at once by coordinate descent, which is several times as fast as
 * NNLS while the components are few and distinct. NNLS then finishes those that have not settled.
 */
static void descend_batch(const Projecting *self, Workspace *workspace, int64_t first, int count)
{
    const NormalEquations *equations = &self->projector->equations;
    const Factor *gram = equations->gram, *scores = &self->result.scores;
    double reciprocals[MOST_SWEPT_RANK + CACHE_LINE] = {0};

    for (int c = 0; c < gram->rank; c++)
        reciprocals[c] = 1 / factor_get(gram, c, c);

    Sweep sweep = {gram,
                   reciprocals,
                   workspace->products.values,
                   factor_row(scores, first),
                   factor_row(scores, first),
                   count,
                   SWEEPS,
                   .scratch = factor_row(&workspace->swept, count)};

    (void)self->runtime->kernels[DOUBLE].sweep(&sweep);
    sweep.out = workspace->swept.values;
    sweep.sweeps = 1;
    (void)self->runtime->kernels[DOUBLE].sweep(&sweep);
    for (int j = 0; j < count; j++) {
        double *own = factor_row(scores, first + j), size = 0, move = 0;
        const double *next = factor_row(&workspace->swept, j);

        for (int c = 0; c < gram->rank; c++) {
            size += own[c] * equations->norms[c];
            move += fabs(next[c] - own[c]) * equations->norms[c];
        }
        if (!(move <= SETTLED * size))
            nnls_solve(self->runtime, equations, workspace->nnls, NON_NEGATIVE_FROM_GUESS, 1,
                       factor_row(&workspace->products, j), own);
    }
}

/* Finds least-squares scores. A sample with unknown entries needs equations of its own. */
static void solve_batch(const Projecting *self, Workspace *workspace, int64_t first, int count)
{
    const Projector *projector = self->projector;
    const Matrix *matrix = self->request.matrix;
    const Factor *guess = self->request.guess, *scores = &self->result.scores;
    NnlsMode mode = guess ? NON_NEGATIVE_FROM_GUESS : NON_NEGATIVE;

    for (int64_t j = first; guess && j < first + count; j++)
        for (int c = 0; c < scores->rank; c++)
            factor_set(scores, j, c, factor_get(guess, j, c));
    if (workspace->swept.values) {
        descend_batch(self, workspace, first, count);
        return;
    }
    if (matrix_is_complete(matrix)) {
        nnls_solve(self->runtime, &projector->equations, workspace->nnls,
                   projector->objective.signed_scores ? UNCONSTRAINED : mode, count,
                   workspace->products.values, factor_row(scores, first));
        return;
    }
    for (int j = 0; j < count && !self->runtime->cancelled(); j++) {
        partial_gram_of_known(&workspace->known, &projector->basis.values, &projector->gram,
                              known_entries(matrix, first + j));
        add_ridge(projector, &workspace->known.gram);
        normal_equations_set(self->runtime, &workspace->equations, &workspace->known.gram);
        nnls_solve(self->runtime, &workspace->equations, workspace->nnls, mode, 1,
                   factor_row(&workspace->products, j), factor_row(scores, first + j));
    }
}

/* Returns (Wh)ᵢ / ‖x‖ for feature i. */
static double fitted_value(const Factor *basis, int32_t feature, const double *scores, double norm)
{
    const double *weights = factor_row(basis, feature);
    double sum = 0;

    for (int c = 0; c < basis->rank; c++)
        sum += weights[c] * scores[c];
    return sum / norm;
}

/* Returns ‖x − Wh‖² / ‖x‖², summed feature by feature, which is slow but loses no digits. */
static double direct_squared_error(const Factor *basis, const Sample *sample, Known known,
                                   const double *scores, double norm)
{
    double sum = 0;

    for (int32_t e = 0; known.only_listed && e < sample->count; e++)
        sum += pow(sample_value(sample, e) / norm -
                       fitted_value(basis, sample_feature(sample, e), scores, norm),
                   2);
    for (int32_t i = 0, next = 0, gap = 0; !known.only_listed && i < basis->count; i++) {
        Entry entry =
            next < sample_length(sample) ? sample_entry(sample, next, basis->count) : (Entry){-1};
        double value = entry.index == i ? entry.value : 0;

        next += entry.index == i;

        if (gap < known.count && known.listed[gap].index == i)
            gap++;
        else
            sum += pow(value / norm - fitted_value(basis, i, scores, norm), 2);
    }
    return sum;
}

/* Returns ‖x − Wh‖² / ‖x‖² from the sample's products, unless those have lost too many digits. */
static double squared_error(const Projecting *self, int64_t j, const double *products, double norm)
{
    const Projector *projector = self->projector;
    const Factor *basis = &projector->basis.values;
    const Sample *sample = &self->request.matrix->samples[j];
    const double *scores = factor_row(&self->result.scores, j);
    Known known = known_entries(self->request.matrix, j);
    double overlap = 0, left = 1;

    if (known.only_listed)
        return direct_squared_error(basis, sample, known, scores, norm);
    for (int c = 0; c < basis->rank; c++)
        overlap += (scores[c] / norm) *
                   (products[c] / norm + projector->objective.l1_scores * projector->norms[c]);
    left -= overlap;

    /* Under least squares alone the residual is orthogonal to Wh, so ‖Wh‖² = hᵀWᵀx. */
    if (!is_least_squares(&projector->objective) || self->is_given) {
        left -= overlap;
        for (int c = 0; c < basis->rank; c++)
            left += scores[c] > 0
                        ? scores[c] / norm * fitted_value(&projector->gram, c, scores, norm)
                        : 0;
        for (int64_t gap = 0; gap < known.count; gap++)
            left -= pow(fitted_value(basis, known.listed[gap].index, scores, norm), 2);
    }

    bool has_all_rows = basis->count == projector->n_features;

    if (left < CANCELLATION && has_all_rows && can_visit_all_features(basis->count, sample))
        return direct_squared_error(basis, sample, known, scores, norm);
    return fmax(0, left);
}

/* Sets a sample's error and, unless the loss is the divergence, its objective. */
static void measure_sample(const Projecting *self, int64_t j, const double *products)
{
    const Projector *projector = self->projector;
    const Objective *objective = &projector->objective;
    double norm = self->result.norms[j] = sample_norm(&self->request.matrix->samples[j]);

    if (norm == 0)
        return;

    /* Given scores can stand for so much more than the sample that its norm is no unit for them. */
    for (int c = 0; self->is_given && c < projector->gram.rank; c++) {
        double least = factor_get(&self->result.scores, j, c) * projector->norms[c] * NEGLIGIBLE;

        /* GCC 12 for arm64 crashes on an fmax here. */
        norm = least > norm ? least : norm;
    }

    double squares = squared_error(self, j, products, norm), value = squares / 2;

    for (int c = 0; is_penalized(objective) && c < projector->gram.rank; c++) {
        double strength = factor_get(&self->result.scores, j, c) * projector->norms[c] / norm;

        value += strength * (objective->l1_scores + objective->l2_scores * strength / 2);
    }
    self->result.errors[j] = norm * sqrt(squares);
    if (objective->loss == LOSS_FROBENIUS)
        self->result.objectives[j] = value;
}

/* Scores are found for the basis's values, and only at the end divided by its scales. */
static void project_batch(void *argument, int64_t first, int64_t end, int worker)
{
    const Projecting *self = argument;
    const Projector *projector = self->projector;
    const Sample *samples = self->request.matrix->samples + first;
    const Factor *scores = &self->result.scores;
    Workspace *workspace = &self->workspaces[worker];
    int count = (int)(end - first);

    multiply_samples(self->runtime, &projector->basis.values, samples, count,
                     workspace->products.values);
    add_tail_products(self->runtime, &projector->basis.values, samples, count,
                      workspace->products.values);
    for (int j = 0; projector->objective.l1_scores > 0 && j < count; j++) {
        double *products = factor_row(&workspace->products, j);
        double shift = projector->objective.l1_scores * sample_norm(&samples[j]);

        for (int c = 0; c < scores->rank; c++)
            products[c] -= shift * projector->norms[c];
    }
    if (self->is_given) {
        for (int64_t j = first; j < end; j++)
            for (int c = 0; c < scores->rank; c++)
                ((double *)factor_row(scores, j))[c] *= projector->basis.scales[c];
    } else if (!workspace->kl) {
        solve_batch(self, workspace, first, count);
    }
    for (int j = 0; j < count && !self->runtime->cancelled(); j++) {
        double *own = factor_row(scores, first + j);
        double divergence = workspace->kl ? kl_project(workspace->kl, &samples[j], own) : 0;

        if (self->request.with_errors) {
            self->result.objectives[first + j] = divergence;
            measure_sample(self, first + j, factor_row(&workspace->products, j));
        }
        for (int c = 0; c < scores->rank; c++)
            own[c] /= projector->basis.scales[c];
    }
}

static Workspace workspace_create(Runtime *runtime, const Projector *projector,
                                  ProjectionRequest request, int batch)
{
    const Matrix *matrix = request.matrix;
    int rank = projector->gram.rank;
    Workspace workspace = {factor_create(runtime, batch, rank, DOUBLE),
                           nnls_workspace_create(runtime, rank, batch)};

    if (request.may_differ && rank <= MOST_SWEPT_RANK && matrix_is_complete(matrix) &&
        projector_is_unique(projector) && !projector->objective.signed_scores)
        workspace.swept = factor_create(runtime, batch + SWEEP_SCRATCH_ROWS, rank, DOUBLE);
    if (projector->objective.loss == LOSS_KL) {
        int32_t longest = 0;

        for (int32_t j = 0; j < matrix->n_samples; j++)
            longest = (int32_t)larger(longest, matrix->samples[j].count);
        workspace.kl =
            kl_projection_create(runtime, &projector->basis.values, projector->totals, longest);
    }
    if (!matrix_is_complete(matrix)) {
        workspace.known = partial_gram_create(runtime, rank);
        workspace.equations = normal_equations_create(runtime, rank);
    }
    return workspace;
}

static void workspace_release(Runtime *runtime, Workspace *workspace)
{
    factor_release(runtime, &workspace->products);
    factor_release(runtime, &workspace->swept);
    nnls_workspace_release(runtime, workspace->nnls);
    if (workspace->kl)
        kl_projection_release(runtime, workspace->kl);
    partial_gram_release(runtime, &workspace->known);
    normal_equations_release(runtime, &workspace->equations);
}

static Projection run_batches(Runtime *runtime, Projecting self)
{
    const Matrix *matrix = self.request.matrix;
    int batch = product_batch_size(matrix, self.result.scores.rank);
    int workers = matrix->n_samples > batch ? runtime->workers : 1;

    assert(matrix->n_features == self.projector->basis.values.count);
    self.workspaces = ALLOCATE(runtime, Workspace, workers);
    if (self.request.with_errors) {
        self.result.errors = ALLOCATE(runtime, double, matrix->n_samples);
        self.result.objectives = ALLOCATE(runtime, double, matrix->n_samples);
        self.result.norms = ALLOCATE(runtime, double, matrix->n_samples);
    }
    for (int worker = 0; worker < workers; worker++)
        self.workspaces[worker] = workspace_create(runtime, self.projector, self.request, batch);
    runtime->parallel_for(runtime, matrix->n_samples, batch, project_batch, &self);
    for (int worker = 0; worker < workers; worker++)
        workspace_release(runtime, &self.workspaces[worker]);
    RELEASE(runtime, self.workspaces);
    return self.result;
}

Projection project(Runtime *runtime, const Projector *projector, ProjectionRequest request)
{
    Factor scores = factor_create(runtime, request.matrix->n_samples, projector->gram.rank, DOUBLE);

    return run_batches(runtime, (Projecting){runtime, projector, request, {scores}});
}

Projection measure_scores(Runtime *runtime, const Projector *projector, const Matrix *matrix,
                          Factor scores)
{
    return run_batches(
        runtime, (Projecting){runtime, projector, {matrix, true}, {scores}, .is_given = true});
}

bool errors_need_all_rows(const Matrix *matrix, const double *errors)
{
    for (int32_t j = 0; errors && j < matrix->n_samples; j++)
        if (errors[j] < 2 * sqrt(CANCELLATION) * sample_norm(&matrix->samples[j]) &&
            can_visit_all_features(matrix->n_features, &matrix->samples[j]))
            return true;
    return false;
}

void projection_release(Runtime *runtime, Projection *projection)
{
    factor_release(runtime, &projection->scores);
    RELEASE(runtime, projection->errors);
    RELEASE(runtime, projection->familiarities);
    RELEASE(runtime, projection->objectives);
    RELEASE(runtime, projection->norms);
}
