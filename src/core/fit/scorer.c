#include "core/fit/scorer.h"

/* Strengths this close differ by rounding alone. */
#define TIE 1e-14

static Factor derive_weights(Runtime *runtime, const Learned *learned)
{
    return learned->family->derive_weights ? learned->family->derive_weights(runtime, learned)
                                           : (Factor){0};
}

Scorer *scorer_create(Runtime *runtime, const Learned *learned, Objective objective)
{
    Scorer *scorer = ALLOCATE(runtime, Scorer, 1);

    scorer->learned = *learned;
    if (learned->family->reconstructs)
        scorer->projector = projector_create(runtime, &learned->basis, objective);
    scorer->derived = derive_weights(runtime, learned);
    return scorer;
}

Scorer *scorer_of_packed(Runtime *runtime, const Family *family, const PackedBasis *packed,
                         void *state, Objective objective)
{
    Scorer *scorer = ALLOCATE(runtime, Scorer, 1);

    *scorer =
        (Scorer){{family, {.values.rank = packed->rank, .scales = packed->scales}, state}, packed};
    if (family->reconstructs)
        scorer->projector = projector_of_packed(runtime, packed, objective);
    return scorer;
}

void scorer_release(Runtime *runtime, Scorer *scorer)
{
    if (scorer->projector)
        projector_release(runtime, scorer->projector);
    factor_release(runtime, &scorer->derived);
    RELEASE(runtime, scorer);
}

/* Gives each entry of a copy of the matrix its own row, so that all sums keep their order. */
static Factor gather_rows(Runtime *runtime, const PackedBasis *packed, Matrix *copy)
{
    Factor rows =
        factor_create(runtime, (int32_t)matrix_stored(copy) + copy->n_tail, packed->rank, DOUBLE);
    int32_t first_of_tail = copy->n_features - copy->n_tail;

    copy->n_features = 0;
    for (Sample *sample = copy->samples; sample < copy->samples + copy->n_samples; sample++) {
        packed_prefetch_rows(packed, sample->entries, sample->count);
        for (Entry *entry = sample->entries; entry < sample->entries + sample->count; entry++) {
            packed_row(packed, entry->index, factor_row(&rows, copy->n_features));
            entry->index = copy->n_features++;
        }
        runtime->poll(runtime);
    }
    for (int32_t i = 0; i < copy->n_tail; i++)
        packed_row(packed, first_of_tail + i, factor_row(&rows, copy->n_features++));
    return rows;
}

/* Scores by a copy of a packed scorer that has these rows of the basis, and releases them. */
static Projection score_by_rows(Runtime *runtime, const Scorer *packed, Factor rows,
                                ProjectionRequest request)
{
    Projector projector = packed->projector ? *packed->projector : (Projector){0};
    Scorer own = {packed->learned, .projector = &projector};

    own.learned.basis.values = projector.basis.values = rows;
    own.derived = derive_weights(runtime, &own.learned);

    Projection projection = own.learned.family->score(runtime, &own, request);

    factor_release(runtime, &rows);
    factor_release(runtime, &own.derived);
    return projection;
}

static Projection score_packed(Runtime *runtime, const Scorer *scorer, ProjectionRequest request)
{
    const Matrix *matrix = request.matrix;

    if (!matrix->dense && !matrix->gaps &&
        matrix_stored(matrix) + matrix->n_tail < matrix->n_features) {
        Matrix gathered = matrix_copy(runtime, matrix, false);
        Factor rows = gather_rows(runtime, scorer->packed, &gathered);
        Projection projection = score_by_rows(
            runtime, scorer, rows,
            (ProjectionRequest){&gathered, request.with_errors, request.guess, request.may_differ});

        if (matrix->n_samples > 0)
            matrix_copy_release(runtime, &gathered);
        if (!errors_need_all_rows(matrix, projection.errors))
            return projection;
        projection_release(runtime, &projection);
    }
    return score_by_rows(runtime, scorer, basis_unpack(runtime, scorer->packed).values, request);
}

Scores score(Runtime *runtime, const Scorer *scorer, ProjectionRequest request)
{
    assert(!request.with_errors || scorer->projector);

    Projection found = scorer->packed ? score_packed(runtime, scorer, request)
                                      : scorer->learned.family->score(runtime, scorer, request);

    return (Scores){scorer,           found.scores, found.errors,
                    found.objectives, found.norms,  found.familiarities};
}

void scores_release(Runtime *runtime, Scores *scores)
{
    factor_release(runtime, &scores->values);
    RELEASE(runtime, scores->errors);
    RELEASE(runtime, scores->familiarities);
    RELEASE(runtime, scores->objectives);
    RELEASE(runtime, scores->norms);
}

Factor score_once(Runtime *runtime, const Learned *learned, Objective objective,
                  const Matrix *matrix)
{
    Scorer *scorer = scorer_create(runtime, learned, objective);
    Scores scores = score(runtime, scorer, (ProjectionRequest){matrix});

    RELEASE(runtime, scores.familiarities);
    scorer_release(runtime, scorer);
    return scores.values;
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

int scores_strongest(const Scores *scores, int64_t sample)
{
    double strengths[MAX_RANK];

    scores_strengths(scores, sample, strengths);

    int strongest = strongest_of(strengths, scores->values.rank);
    bool is_foreign =
        scores->scorer->learned.family->has_topics && scores->familiarities[sample] < 0.5;

    return strongest < scores_shown(scores) && !is_foreign ? strongest : -1;
}
