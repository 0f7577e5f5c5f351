#include "core/project/projector.h"

#include <math.h>

#include "core/families/mixture/likelihood.h"
#include "core/linalg/gram.h"
#include "core/linalg/partial_gram.h"
#include "core/project/kl_projection.h"

#define MAX_BATCH 96
#define PREFETCHED_ROWS 64

/* Multiply-adds in a batch's product with the basis. */
#define BATCH_WORK (INT64_C(1) << 23)

/* Below this fraction of ‖x‖², ‖x‖² − ‖Wh‖² has lost too many digits. */
#define CANCELLATION 1e-6

/* Strengths this close differ by rounding alone. */
#define TIE 1e-14

/* Among dependent components the L1 penalty has a preference, which NNLS sees only with this. */
#define LEAST_RIDGE 1e-10

static void add_ridge(const Projector *projector, const Factor *gram)
{
    const Objective *objective = &projector->objective;
    double ridge = fmax(objective->l2_scores, objective->l1_scores > 0 ? LEAST_RIDGE : 0);

    for (int c = 0; c < gram->rank; c++)
        factor_set(gram, c, c, factor_get(gram, c, c) + ridge * factor_get(&projector->gram, c, c));
}

static Projector *begin_projector(Runtime *runtime, const Basis *basis, const PackedBasis *packed,
                                  Objective objective)
{
    Projector *projector = ALLOCATE(runtime, Projector, 1);
    int rank = basis->values.rank;

    if (decides_by_margins(&basis->decision)) {
        *projector = (Projector){.basis = *basis};
        return projector;
    }
    *projector = (Projector){.basis = *basis,
                             .objective = objective,
                             .gram = packed ? packed_gram(runtime, packed)
                                            : gram_of(runtime, &basis->values),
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

static Factor likelihoods_of(Runtime *runtime, const Basis *basis)
{
    return basis->decision.kind == DECISION_MIXTURE ? likelihood_weights(runtime, basis)
                                                    : (Factor){0};
}

Projector *projector_create(Runtime *runtime, const Basis *basis, Objective objective)
{
    Projector *projector = begin_projector(runtime, basis, NULL, objective);

    projector->likelihoods = likelihoods_of(runtime, basis);
    return projector;
}

Projector *projector_of_packed(Runtime *runtime, const PackedBasis *packed, Objective objective)
{
    PackedBasis needed = *packed;

    /* Only the divergence needs all weights at once, for their totals. */
    needed.n_rows = objective.loss == LOSS_KL ? packed->n_rows : 0;

    Basis basis = basis_unpack(runtime, &needed);
    Projector *projector = begin_projector(runtime, &basis, packed, objective);

    factor_release(runtime, &projector->basis.values);
    projector->basis.values.count = packed->n_rows;
    projector->packed = packed;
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
    factor_release(runtime, &projector->likelihoods);
    RELEASE(runtime, projector->norms);
    RELEASE(runtime, projector->totals);
    RELEASE(runtime, projector);
}

/* One worker's memory. */
typedef struct Workspace {
    Factor products; /* of a batch */
    NnlsWorkspace *nnls;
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
    Workspace *workspaces;
} Projecting;

/* Wᵀx for each sample. Dense samples go in runs, which share each load of W. */
static void multiply(const Projecting *self, const Factor *basis, const Sample *samples, int count,
                     double *products)
{
    const Kernels *kernels = &self->runtime->kernels[DOUBLE];
    const void *run[MAX_BATCH];

    for (int j = 0; j < count && !self->runtime->cancelled();) {
        double *out = products + (int64_t)j * basis->stride;
        int length = 0;

        while (j < count && samples[j].values && samples[j].count > 0)
            run[length++] = samples[j++].values;
        if (length > 0) {
            kernels->dense_product(&(DenseProduct){.left = run,
                                                   .rows = length,
                                                   .depth = basis->count,
                                                   .right = basis->values,
                                                   .out = out,
                                                   .width = basis->stride,
                                                   .stride = basis->stride});
        } else {
            /* A short sample's rows are all far apart, and its product too brief to hide that. */
            for (int32_t i = 0; j + 1 < count && samples[j + 1].entries &&
                                i < smaller(PREFETCHED_ROWS, samples[j + 1].count);
                 i++)
                factor_prefetch(basis, samples[j + 1].entries[i].index);
            kernels->sparse_product(
                &(SparseProduct){.offsets = (const int64_t[]){0, samples[j].count},
                                 .entries = samples[j].entries,
                                 .rows = 1,
                                 .right = basis->values,
                                 .out = out,
                                 .stride = basis->stride});
            j++;
        }
    }
}

static Known known_entries(const Matrix *matrix, int64_t j)
{
    const Sample *listed = matrix->only_listed ? &matrix->samples[j]
                           : matrix->gaps      ? &matrix->gaps[j]
                                               : &(Sample){0};

    return (Known){listed->entries, listed->count, matrix->only_listed};
}

static void solve_batch(const Projecting *self, Workspace *workspace, int64_t first, int count)
{
    const Projector *projector = self->projector;
    const Matrix *matrix = self->request.matrix;
    const Factor *guess = self->request.guess, *scores = &self->result.scores;
    NnlsMode mode = guess ? NON_NEGATIVE_FROM_GUESS : NON_NEGATIVE;

    for (int64_t j = first; guess && j < first + count; j++)
        for (int c = 0; c < scores->rank; c++)
            factor_set(scores, j, c, factor_get(guess, j, c));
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

/* (Wh)ᵢ / ‖x‖ */
static double fitted_value(const Factor *basis, int32_t feature, const double *scores, double norm)
{
    const double *weights = factor_row(basis, feature);
    double sum = 0;

    for (int c = 0; c < basis->rank; c++)
        sum += weights[c] * scores[c];
    return sum / norm;
}

/* ‖x − Wh‖² / ‖x‖², feature by feature. */
static double direct_squared_error(const Factor *basis, const Sample *sample, Known known,
                                   const double *scores, double norm)
{
    double sum = 0;

    for (int32_t e = 0; known.only_listed && e < sample->count; e++)
        sum += pow(sample_value(sample, e) / norm -
                       fitted_value(basis, sample_feature(sample, e), scores, norm),
                   2);
    for (int32_t i = 0, next = 0, gap = 0; !known.only_listed && i < basis->count; i++) {
        double value = next < sample->count && sample_feature(sample, next) == i
                           ? sample_value(sample, next++)
                           : 0;

        if (gap < known.count && known.listed[gap].index == i)
            gap++;
        else
            sum += pow(value / norm - fitted_value(basis, i, scores, norm), 2);
    }
    return sum;
}

/* ‖x − Wh‖² / ‖x‖² from the sample's products, unless those have lost too many digits. */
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
    if (!is_least_squares(&projector->objective) ||
        projector->basis.decision.kind != DECISION_NONE) {
        left -= overlap;
        for (int c = 0; c < basis->rank; c++)
            left += scores[c] > 0
                        ? scores[c] / norm * fitted_value(&projector->gram, c, scores, norm)
                        : 0;
        for (int64_t gap = 0; gap < known.count; gap++)
            left -= pow(fitted_value(basis, known.listed[gap].index, scores, norm), 2);
    }

    bool has_all_rows = !projector->packed || basis->count == projector->packed->n_rows;

    if (left < CANCELLATION && has_all_rows && can_visit_all_features(basis->count, sample))
        return direct_squared_error(basis, sample, known, scores, norm);
    return fmax(0, left);
}

static void measure_sample(const Projecting *self, int64_t j, const double *products)
{
    const Projector *projector = self->projector;
    const Objective *objective = &projector->objective;
    double norm = sample_norm(&self->request.matrix->samples[j]);

    if (norm == 0)
        return;

    double squares = squared_error(self, j, products, norm), value = squares / 2;

    for (int c = 0; is_penalized(objective) && c < projector->gram.rank; c++) {
        double strength = factor_get(&self->result.scores, j, c) * projector->norms[c] / norm;

        value += strength * (objective->l1_scores + objective->l2_scores * strength / 2);
    }
    self->result.errors[j] = norm * sqrt(squares);
    if (objective->loss == LOSS_FROBENIUS)
        self->result.objectives[j] = value;
}

/* A mixture has its scores already, and comes here only to be measured. */
static void project_batch(void *argument, int64_t first, int64_t end, int worker)
{
    const Projecting *self = argument;
    const Projector *projector = self->projector;
    const Sample *samples = self->request.matrix->samples + first;
    const Factor *scores = &self->result.scores;
    Workspace *workspace = &self->workspaces[worker];
    int count = (int)(end - first);

    multiply(self, &projector->basis.values, samples, count, workspace->products.values);
    for (int j = 0; projector->objective.l1_scores > 0 && j < count; j++) {
        double *products = factor_row(&workspace->products, j);
        double shift = projector->objective.l1_scores * sample_norm(&samples[j]);

        for (int c = 0; c < scores->rank; c++)
            products[c] -= shift * projector->norms[c];
    }
    if (projector->basis.decision.kind == DECISION_MIXTURE) {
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

static void decide_batch(void *argument, int64_t first, int64_t end, int worker)
{
    const Projecting *self = argument;
    const Basis *basis = &self->projector->basis;
    const Sample *samples = self->request.matrix->samples;
    const Factor *scores = &self->result.scores;

    multiply(self,
             decides_by_margins(&basis->decision) ? &basis->values : &self->projector->likelihoods,
             samples + first, (int)(end - first), factor_row(scores, first));
    for (int64_t j = first; j < end; j++)
        decision_scores(&basis->decision, basis->scales, &samples[j], scores->rank,
                        factor_row(scores, j));
}

static Workspace workspace_create(Runtime *runtime, const Projector *projector,
                                  const Matrix *matrix, int batch)
{
    int rank = projector->gram.rank;
    Workspace workspace = {factor_create(runtime, batch, rank, DOUBLE),
                           nnls_workspace_create(runtime, rank, batch)};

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
    nnls_workspace_release(runtime, workspace->nnls);
    if (workspace->kl)
        kl_projection_release(runtime, workspace->kl);
    partial_gram_release(runtime, &workspace->known);
    normal_equations_release(runtime, &workspace->equations);
}

static Projection project_unpacked(Runtime *runtime, const Projector *projector,
                                   ProjectionRequest request)
{
    const Matrix *matrix = request.matrix;
    int rank = projector->basis.values.rank;

    assert(matrix->n_features == projector->basis.values.count);

    int64_t affordable = matrix_grain(matrix, rank) * (BATCH_WORK / TASK_WORK);
    int batch = (int)smaller(matrix->n_samples, smaller(MAX_BATCH, affordable));
    int workers = matrix->n_samples > batch ? runtime->workers : 1;
    Projecting self = {.runtime = runtime,
                       .projector = projector,
                       .request = request,
                       .result = {factor_create(runtime, matrix->n_samples, rank, DOUBLE)}};

    assert(!request.with_errors || !decides_by_margins(&projector->basis.decision));
    if (projector->basis.decision.kind != DECISION_NONE) {
        runtime->parallel_for(runtime, matrix->n_samples, larger(1, batch), decide_batch, &self);
        if (!request.with_errors)
            return self.result;
    }
    self.workspaces = ALLOCATE(runtime, Workspace, workers);
    if (request.with_errors) {
        self.result.errors = ALLOCATE(runtime, double, matrix->n_samples);
        self.result.objectives = ALLOCATE(runtime, double, matrix->n_samples);
    }
    for (int worker = 0; worker < workers; worker++)
        self.workspaces[worker] = workspace_create(runtime, projector, matrix, batch);
    runtime->parallel_for(runtime, matrix->n_samples, larger(1, batch), project_batch, &self);
    for (int worker = 0; worker < workers; worker++)
        workspace_release(runtime, &self.workspaces[worker]);
    RELEASE(runtime, self.workspaces);
    return self.result;
}

/* Gives each entry of a copy of the matrix its own row, so that all sums keep their order. */
static Factor gather_rows(Runtime *runtime, const PackedBasis *packed, Matrix *copy)
{
    Factor rows = factor_create(runtime, (int32_t)matrix_stored(copy), packed->rank, DOUBLE);

    copy->n_features = 0;
    for (Sample *sample = copy->samples; sample < copy->samples + copy->n_samples; sample++) {
        packed_prefetch_rows(packed, sample->entries, sample->count);
        for (Entry *entry = sample->entries; entry < sample->entries + sample->count; entry++) {
            packed_row(packed, entry->index, factor_row(&rows, copy->n_features));
            entry->index = copy->n_features++;
        }
        runtime->poll(runtime);
    }
    return rows;
}

static Projection project_packed(Runtime *runtime, const Projector *projector,
                                 ProjectionRequest request, bool needs_all_rows)
{
    const Matrix *matrix = request.matrix;
    Matrix gathered = needs_all_rows ? *matrix : matrix_copy(runtime, matrix, false);
    Projector own = *projector;

    own.basis.values = needs_all_rows ? basis_unpack(runtime, projector->packed).values
                                      : gather_rows(runtime, projector->packed, &gathered);
    own.likelihoods = likelihoods_of(runtime, &own.basis);
    request.matrix = &gathered;

    Projection projection = project_unpacked(runtime, &own, request);

    factor_release(runtime, &own.basis.values);
    factor_release(runtime, &own.likelihoods);
    if (!needs_all_rows && matrix->n_samples > 0)
        matrix_copy_release(runtime, &gathered);
    return projection;
}

/* Whether an error is so small that only a visit to every feature can measure it. */
static bool has_lost_digits(const Matrix *matrix, const double *errors)
{
    for (int32_t j = 0; errors && j < matrix->n_samples; j++)
        if (errors[j] < 2 * sqrt(CANCELLATION) * sample_norm(&matrix->samples[j]) &&
            can_visit_all_features(matrix->n_features, &matrix->samples[j]))
            return true;
    return false;
}

Projection project(Runtime *runtime, const Projector *projector, ProjectionRequest request)
{
    const Matrix *matrix = request.matrix;

    if (!projector->packed)
        return project_unpacked(runtime, projector, request);
    if (!matrix->dense && !matrix->gaps && matrix_stored(matrix) < matrix->n_features) {
        Projection projection = project_packed(runtime, projector, request, false);

        if (!has_lost_digits(matrix, projection.errors))
            return projection;
        projection_release(runtime, &projection);
    }
    return project_packed(runtime, projector, request, true);
}

void projection_release(Runtime *runtime, Projection *projection)
{
    factor_release(runtime, &projection->scores);
    RELEASE(runtime, projection->errors);
    RELEASE(runtime, projection->objectives);
}

void projector_strengths(const Projector *projector, const double *scores, double *strengths)
{
    const Basis *basis = &projector->basis;

    if (basis->decision.kind != DECISION_NONE) {
        decision_probabilities(&basis->decision, scores, basis->values.rank, strengths);
        return;
    }
    for (int c = 0; c < basis->values.rank; c++)
        strengths[c] = fabs(scores[c]) * basis->scales[c] * projector->norms[c];
}

int strongest_of(const double *strengths, int rank)
{
    double most = 0;
    int strongest = -1;

    for (int c = 0; c < rank; c++) {
        if (strengths[c] > most * (1 + TIE)) {
            most = strengths[c];
            strongest = c;
        }
    }
    return strongest;
}

int projector_strongest(const Projector *projector, const double *scores)
{
    double strengths[MAX_RANK];

    projector_strengths(projector, scores, strengths);
    return strongest_of(strengths, projector->basis.values.rank);
}
