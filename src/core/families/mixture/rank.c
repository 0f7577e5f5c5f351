/*
 * The number of themes, from the affinities between many small components. Two counts are taken,
 * since each misses some kinds of theme, and the larger holds.
 */
#include "core/families/mixture/merging.h"

#include "core/families/mixture/affinities.h"

#include <math.h>

#include "core/data/subsets.h"
#include "core/families/mixture/landmarks.h"
#include "core/families/mixture/start.h"
#include "core/linalg/gram.h"
#include "core/linalg/linkage.h"

/* So many samples and features tell the themes apart, and bound the time and the memory. */
#define MOST_SAMPLES 10000
#define MOST_FEATURES 8000

/* If half of the small components are themes of their own, there are likely more. */
#define FIRST_PARTS 64
#define MOST_PARTS 128

/* The eigenvalues fall slowly as samples grow longer than this, since those share more features. */
#define LEAST_EIGENVALUE 0.2
#define SHORT_SAMPLE 8
#define POWER_OF_LENGTH 0.15

/* A ratio of two eigenvalues, and a part of the squares of all. */
#define WIDE_GAP 1.5
#define MOST_OF_ALL 0.7

#define LEAST_COSINE 0.5

/* Common features count for less, or they would tie all themes together. */
#define POWER_OF_TOTAL 0.5

/* A part with less than this of the mean square of company is made of words that all themes use. */
#define FAINT 0.1

/* Over the number of entries, these are the squares of what chance alone gives. */
#define NOISE_OF_PART 2
#define NOISE_OF_COMPANY 150

static double least_eigenvalue(const Matrix *matrix, double n_entries, int n_parts)
{

    return hypot(LEAST_EIGENVALUE *
                     pow(fmin(1, SHORT_SAMPLE * matrix->n_samples / n_entries), POWER_OF_LENGTH),
                 fmin(0.5, sqrt(NOISE_OF_PART * n_parts / n_entries)));
}

/* The eigenvalues ascend. Those below a wide gap are only ways to word a theme, if they add little.
 */
static int count_large(const double *eigenvalues, int count, double least)
{
    double squares = 0, above = 0;
    int first = 0;

    while (first < count && !(eigenvalues[first] > least))
        first++;
    for (int c = first; c < count - 1; c++)
        squares += eigenvalues[c] * eigenvalues[c];
    for (int c = count - 2, lowest = first; c > lowest; c--) {
        above += eigenvalues[c] * eigenvalues[c];
        if (eigenvalues[c] > WIDE_GAP * eigenvalues[c - 1] && above > MOST_OF_ALL * squares)
            first = c;
    }
    return count - first;
}

/* Each theme that keeps to itself gives the normalised affinities a large eigenvalue. */
static int count_by_spectrum(Runtime *runtime, const Affinities *affinities, const double *parts,
                             double least)
{
    Factor normalised = factor_copy(runtime, &affinities->values);
    double eigenvalues[MAX_RANK];
    int count = 0;

    for (int a = 0; a < normalised.rank; a++)
        for (int b = 0; b < normalised.rank; b++)
            factor_set(&normalised, a, b,
                       lift_between(affinities, a, b) * sqrt(parts[a] * parts[b]));
    runtime->acquire_blas(runtime);
    if (runtime->blas->eigen(runtime, normalised.rank, normalised.values, normalised.stride,
                             eigenvalues))
        count = count_large(eigenvalues, normalised.rank, least);
    factor_release(runtime, &normalised);
    return count;
}

/* For each part, how far its affinity with every part is above chance. A last row is left free. */
static Factor company_of(Runtime *runtime, const Affinities *affinities, const double *parts)
{
    int count = affinities->values.rank;
    Factor company = factor_create(runtime, count + 1, count, DOUBLE);

    for (int a = 0; a < count; a++) {
        double most = -1;

        for (int b = 0; b < count; b++) {
            double excess = lift_between(affinities, a, b) - 1;

            most = b != a && excess > most ? excess : most;
            factor_set(&company, b, a, excess * sqrt(parts[b]));
        }
        /* A part's affinity with itself is what made it a part, and tells nothing. */
        factor_set(&company, a, a, most * sqrt(parts[a]));
    }
    return company;
}

/* The parts of one theme keep the same company. */
static int count_by_company(Runtime *runtime, const Affinities *affinities, const double *parts,
                            double noise)
{
    Factor company = company_of(runtime, affinities, parts);
    double norms[MAX_RANK], sizes[MAX_RANK], mean = 0;
    int numbers[MAX_RANK];

    component_norms(runtime, &company, norms);
    for (int c = 0; c < company.rank; c++)
        mean += parts[c] * norms[c] * norms[c];
    for (int c = 0; c < company.rank; c++) {
        sizes[c] = parts[c] > 0 && norms[c] * norms[c] >= FAINT * mean ? affinities->sizes[c] : 0;
        /* All parts share the last row, so that those which differ only by chance are alike. */
        factor_set(&company, company.rank, c, sqrt(noise + FAINT * mean));
    }

    Factor cosines = cosines_of_components(runtime, &company);
    int count = group_by_linkage(runtime, &cosines, sizes, LEAST_COSINE, numbers);

    factor_release(runtime, &cosines);
    factor_release(runtime, &company);
    return count;
}

static int count_themes(Runtime *runtime, const Fitting *given, const Fitting *described,
                        int n_parts)
{
    const Matrix *matrix = given->matrix;
    SolveSettings settings = given->settings;
    /* An embedding alone counts as a short text. */
    double n_entries =
        matrix->n_tail == 0
            ? (double)given->summary->n_nonzeros
            : (double)larger(matrix_stored(matrix), SHORT_SAMPLE * (int64_t)matrix->n_samples);

    settings.rank = n_parts;

    Factor members = rough_members(runtime, described->matrix, described->summary, settings);
    Affinities affinities =
        affinities_of_members(runtime, matrix, given->summary, &members, POWER_OF_TOTAL);
    double parts[MAX_RANK];

    shares_of(affinities.totals, n_parts, parts);

    /* Embeddings vary smoothly, so each of their parts keeps a company of its own. */
    int by_company = count_by_company(runtime, &affinities, parts, NOISE_OF_COMPANY / n_entries);

    if (matrix->n_tail > 0) {
        add_embeddings(runtime, &affinities, matrix, &members);
        shares_of(affinities.totals, n_parts, parts);
    }

    int by_spectrum = count_by_spectrum(runtime, &affinities, parts,
                                        least_eigenvalue(matrix, n_entries, n_parts));

    factor_release(runtime, &affinities.values);
    factor_release(runtime, &members);
    return (int)larger(by_spectrum, by_company);
}

int mixture_find_rank(Runtime *runtime, const Fitting *fitting)
{
    Matrix drawn = matrix_draw(runtime, fitting->matrix, MOST_SAMPLES, fitting->settings.seed);
    int count = 1, n_parts = 0;

    if (drawn.n_samples == 0)
        return 1;
    if (!drawn.dense)
        matrix_keep_common(runtime, &drawn, MOST_FEATURES);

    MatrixSummary summary = matrix_summarize(runtime, &drawn);
    const Fitting given = {
        &mixture_family,
        &drawn,
        &summary,
        {fitting->settings.method, .start = START_NNDSVD, .seed = fitting->settings.seed}};
    const Fitting *described = describe_by_landmarks(runtime, &given);
    int64_t most =
        smaller(smaller(MOST_PARTS, described->matrix->n_features),
                larger(drawn.n_samples / SAMPLES_PER_SPARE, smaller(drawn.n_samples / 2, 12)));

    for (int64_t parts = FIRST_PARTS; most > 1 && n_parts < most && 2 * count >= n_parts;
         parts *= 2) {
        n_parts = (int)smaller(parts, most);
        count = count_themes(runtime, &given, described, n_parts);
    }
    described_release(runtime, described, &given);
    matrix_copy_release(runtime, &drawn);
    return (int)larger(1, count);
}
