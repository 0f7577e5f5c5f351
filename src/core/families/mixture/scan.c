/*
 * A mixture with one pass per step.
 *
 * Objective: as in mixing.c, bounded from above by the memberships that the last pass found.
 * Step:      a pass adds up each component's members, and those sums are the next mixture. The last
 *            one that a pass has measured is the result.
 * Storage:   three rows for each feature, and nothing for each sample.
 * Cost:      2k·nnz multiply-adds and km logarithms per step.
 */
#include "core/families/mixture/smoothing.h"

#include <math.h>

#include "core/data/subsets.h"
#include "core/families/factors/factors.h"
#include "core/families/mixture/embeddings.h"
#include "core/families/mixture/merging.h"
#include "core/families/mixture/start.h"
#include "core/linalg/gram.h"

/* With fewer drawn samples than this, a mixture starts from some passes of a factorization. */
#define ENOUGH_PER_COMPONENT 1000
#define START_PASSES 12
#define START_TOLERANCE 1e-4
/* It then takes some steps with no prior, which would make the most of that start's errors. Those
 * have components to spare, as far as memory allows. */
#define SETTLING_PASSES 3

/* The samples that calibrate the result outlast the start, so a tight scan keeps only half of those
 * it drew. */
#define FEWEST_JUDGED 100

/* Smaller memberships add nothing that a stored weight could show. */
#define LEAST_MEMBERSHIP 1e-20

/*
 * The usage adds up the memberships, and the strengths do so once seeds have had their say. The
 * size is the mass, and the objective how far that is from being spread evenly over the components.
 */
void mixture_add(Runtime *runtime, Sums *sums, const Matrix *matrix, const Scores *scores,
                 const Summing *summing)
{
    const Steering *steering = &summing->steering;
    double unit = summing->unit;
    int rank = sums->gram.rank;

    /* The first pass can be guided by a factorization, whose scores are strengths. */
    if (!scores->scorer->learned.family->has_probabilities)
        members_of_strengths(runtime, &scores->values);

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];
        double *members = factor_row(&scores->values, j), parts[MAX_RANK];
        double weight = sample_weight(matrix, j), mass = sample_mass(sample, unit), certainty = 0;
        bool has_seeds = steering_parts(steering, sample, parts);

        for (int c = 0; c < rank; c++) {
            sums->usage[c] += weight * members[c];
            if (has_seeds)
                members[c] = (members[c] + (c < steering->count ? parts[c] : 0)) / 2;
            members[c] = members[c] > LEAST_MEMBERSHIP ? members[c] : 0;
            certainty += members[c] > 0 ? members[c] * log(members[c] * rank) : 0;
        }
        sums_add_products(runtime, sums, sample, unit / weight, members);
        add_multiple(sums->strengths, weight, members, rank);
        if (sample->tail) {
            mass = mass > 0 ? mass : 1 / unit;
            sums->objective += weight * PULL * tail_norm(sample) / unit *
                               ((const Mixture *)scores->scorer->learned.state)->slope;
        }
        sums->objective += weight * mass * fmax(0, certainty);
        sums->size += weight * mass;
        sums->squared_norm += weight * pow(sample_norm(sample) / unit, 2);
        sums->squared_error += weight * pow(scores->errors[j] / unit, 2);
    }
}

static double objective_of(Runtime *runtime, const Sums *sums, const Mixture *mixture)
{
    const Factor words = word_rows(sums->products, mixture->n_embedded), *counts = &words;
    const Factor embedded = embedded_rows(sums->products, mixture->n_embedded);
    double totals[MAX_RANK], priors[MAX_RANK] = {0}, roots = 0,
                             objective = sums->objective / mixture->slope;
    double *paddings = ALLOCATE(runtime, double, counts->count),
           added = mixture->smoothing * sums->size / counts->rank;

    component_norms(runtime, &embedded, totals);
    for (int c = 0; c < counts->rank; c++)
        objective -= PULL * totals[c];
    factor_sums(runtime, counts, NULL, totals);
    objective += add_priors(mixture, totals, counts->rank, priors);
    for (int c = 0; c < counts->rank; c++)
        objective -= totals[c] * priors[c];
    for (int32_t i = 0; i < counts->count; i++) {
        for (int c = 0; c < counts->rank; c++)
            paddings[i] += factor_get(counts, i, c);
        roots += paddings[i] = sqrt(paddings[i]);
    }
    for (int32_t i = 0; roots > 0 && i < counts->count; i++) {
        for (int c = 0; c < counts->rank; c++) {
            double padded = factor_get(counts, i, c) + added * paddings[i] / roots;

            objective -= padded > 0 ? padded * log(padded / (totals[c] + added)) : 0;
        }
        runtime->poll(runtime);
    }
    RELEASE(runtime, paddings);
    return fmax(0, objective);
}

/* The mixture whose components have these sums of their members. It takes the sums over. */
static Learned mixture_of_sums(const Stream *stream, Factor sums, const double *sizes, double unit,
                               const Mixture *like, const Steering *steering)
{
    return mixture_create(stream->runtime,
                          means_of_sums(stream->runtime, sums, sizes, unit, like, steering), like,
                          sizes);
}

static Learned mixture_of_pass(const Stream *stream, const Sums *sums, const Mixture *like)
{
    return mixture_of_sums(stream, factor_copy(stream->runtime, &sums->products), sums->strengths,
                           stream->summing.unit, like, &stream->summing.steering);
}

static const Sums *add_up_members(Stream *stream, Learned *guide)
{
    return stream->pass(stream, (Pass){&mixture_family, guide});
}

/* The components' sizes become those that all samples would give them. */
static Learned start_from_drawn(const Stream *stream, Runtime *scratch, const Fitting *drawn)
{
    Learned fitted = mixture_fit(scratch, drawn).learned;
    const Mixture *mixture = fitted.state;
    Factor sums = factor_copy(stream->runtime, &fitted.basis.values);
    double sizes[MAX_RANK];

    for (int c = 0; c < sums.rank; c++)
        sizes[c] = mixture->sizes[c] * (stream->total_weight / matrix_total_weight(drawn->matrix));
    factor_scale(stream->runtime, &sums, fitted.basis.scales);
    factor_scale(stream->runtime, &sums, sizes);
    return mixture_of_sums(stream, sums, sizes, 1, mixture, &drawn->settings.steering);
}

/* Merges the components of a pass until the fit's rank is left. */
static Learned merged_mixture(const Stream *stream, const Sums *sums, const Fitting *fitting,
                              Mixture like)
{
    const SolveSettings *settings = &fitting->settings;
    Runtime *runtime = stream->runtime;
    Affinities affinities = affinities_of_sums(runtime, &sums->products, sums->strengths);
    double sizes[MAX_RANK] = {0};
    int numbers[MAX_RANK];

    number_by_merging(runtime, &affinities, settings->steering.count, settings->rank, numbers);
    for (int c = 0; c < sums->products.rank; c++)
        sizes[numbers[c]] += sums->strengths[c];

    Factor merged = add_by_number(runtime, &sums->products, numbers, settings->rank);

    affinities = affinities_of_sums(runtime, &merged, sizes);
    like = suited_to_clarity(like, &affinities, fitting);
    factor_release(runtime, &affinities.values);
    return mixture_of_sums(stream, merged, sizes, stream->summing.unit, &like, &settings->steering);
}

/* A mixture hardly recovers from a start that has seen too little, so this one sees all samples. */
static Learned start_from_all(Runtime *runtime, Stream *stream, const Fitting *fitting)
{
    const SolveSettings *settings = &fitting->settings;
    Mixture like = mixture_suited_to(runtime, fitting->matrix, fitting->summary);
    Learned guide = earlier_mixture(runtime, fitting, &like);
    bool continues = guide.family;
    Fitting rough = *fitting;

    if (!settings->earlier && settings->steering.count < settings->rank)
        rough.settings.rank = rank_with_spares(
            settings->rank,
            smaller(stream->affordable_rank,
                    smaller(stream->n_samples / SAMPLES_PER_SPARE, fitting->matrix->n_features)));
    rough.settings.tolerance = START_TOLERANCE;
    rough.settings.max_iterations = START_PASSES;
    rough.settings.is_updatable = false;
    if (continues)
        stream->drop_drawn(stream);
    else
        guide = factors_fit_by_scan(runtime, stream, &rough).learned;

    const Sums *sums = add_up_members(stream, &guide);

    for (int pass = 0; !continues && pass < SETTLING_PASSES; pass++) {
        basis_release(runtime, &guide.basis);
        guide = mixture_of_pass(stream, sums, &like);
        sums = add_up_members(stream, &guide);
    }
    if (!continues)
        basis_release(runtime, &guide.basis);
    return merged_mixture(stream, sums, fitting, like);
}

Fit mixture_fit_by_scan(Runtime *runtime, Stream *stream, const Fitting *fitting)
{
    const SolveSettings *settings = &fitting->settings;
    int64_t enough = smaller(stream->n_samples, (int64_t)ENOUGH_PER_COMPONENT * settings->rank);
    Matrix judged =
        matrix_draw(runtime, fitting->matrix,
                    fitting->matrix->dense
                        ? 0
                        : smaller(JUDGED_SAMPLES, fitting->matrix->n_samples / 2 + FEWEST_JUDGED),
                    0);

    matrix_copy_tails(runtime, &judged);

    /* A factorization cannot read an embedding, so a mixture with one starts from the drawn
     * samples. */
    Learned start = fitting->matrix->n_tail > 0 ||
                            (fitting->summary->norm > 0 && fitting->matrix->n_samples >= enough)
                        ? stream->start(stream, start_from_drawn, settings->rank)
                        : start_from_all(runtime, stream, fitting);
    Fit fit = fit_begin(runtime, start, settings->rank, settings->max_iterations);
    double unit = stream->summing.unit, before = INFINITY;

    for (;;) {
        runtime->report(runtime, PHASE_SOLVING, fit.iterations + 1, NAN);

        const Sums *sums = add_up_members(stream, &fit.learned);
        double objective = objective_of(runtime, sums, start.state);

        shares_of(sums->usage, settings->rank, fit.shares);
        fit.error = sqrt(sums->squared_error) * unit;
        fit.objectives[fit.iterations++] = fit.objective = objective * unit;
        fit.converged = fabs(before - objective) < settings->tolerance * (sums->size + objective);
        if (fit.converged || fit.iterations == settings->max_iterations)
            break;
        before = objective;
        basis_release(runtime, &fit.learned.basis);
        fit.learned = mixture_of_pass(stream, sums, start.state);
    }
    runtime->report(runtime, PHASE_PROJECTING, fit.iterations, NAN);
    fit.reached_limit = !fit.converged;
    (void)fit_renumber(runtime, &fit, settings->steering.count);
    calibrate_familiarity(runtime, &judged, &fit.learned);
    return fit;
}
