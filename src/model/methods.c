#include "postgres.h"

#include "train/training.h"
#include "util/names.h"

#define READING                                                                                    \
    (BIT(OPTION_VERBOSE) | BIT(OPTION_NEGATIVES) | BIT(OPTION_WEIGHTING) | BIT(OPTION_LANGUAGE) |  \
     BIT(OPTION_STOP_WORDS) | BIT(OPTION_KEEP_WORDS) | BIT(OPTION_KEEP_STOP_WORDS) |               \
     BIT(OPTION_KEEP_ADDRESSES) | BIT(OPTION_NGRAMS) | BIT(OPTION_PIECES) | BIT(OPTION_MIN_DF) |   \
     BIT(OPTION_MAX_DF) | BIT(OPTION_MAX_FEATURES) | BIT(OPTION_NEIGHBORS) | BIT(OPTION_METRIC))
#define UPDATING (BIT(OPTION_SHARD) | BIT(OPTION_SAMPLE_WEIGHT) | BIT(OPTION_DECAY))
#define STEERING (BIT(OPTION_SEED_WORDS) | BIT(OPTION_FIXED))
#define FITTING (READING | BIT(OPTION_MIN_SAMPLES) | BIT(OPTION_SEED) | BIT(OPTION_EXECUTION))
#define STOPPING (BIT(OPTION_TOLERANCE) | BIT(OPTION_MAX_ITERATIONS))
#define DESCENDING                                                                                 \
    (FITTING | STOPPING | BIT(OPTION_INIT) | BIT(OPTION_RESTARTS) | BIT(OPTION_SAMPLE_WEIGHTING))
#define OBJECTIVES                                                                                 \
    (BIT(OPTION_MISSING) | BIT(OPTION_LOSS) | BIT(OPTION_L1_BASIS) | BIT(OPTION_L1_SCORES) |       \
     BIT(OPTION_L2_SCORES))
#define GENETIC (BIT(OPTION_POPULATION) | BIT(OPTION_GENERATIONS) | BIT(OPTION_SCHEME))

const MethodSpec methods[] = {
    {"hals", DESCENDING | OBJECTIVES | UPDATING | STEERING, RANK_GIVEN, .starts_from_svd = true,
     .solvers = {&hals_method, &kl_coordinate_method}, .fit = fit_factors,
     .fit_by_scan = scan_factors, .update = update_factors},
    {"anls", DESCENDING | BIT(OPTION_MISSING), RANK_GIVEN, .solvers = {&anls_method},
     .fit = fit_factors},
    {"mu", DESCENDING | BIT(OPTION_LOSS), RANK_GIVEN, .needs_non_negative = true,
     .solvers = {&mu_method, &kl_multiplicative_method}, .fit = fit_factors},
    {"onmf_l", DESCENDING, RANK_GIVEN, .solvers = {&onmf_l_method}, .fit = fit_factors},
    {"onmf_r", DESCENDING, RANK_GIVEN, .solvers = {&onmf_r_method}, .fit = fit_factors},
    {"centroid", FITTING | UPDATING, RANK_OF_LABELS, .fit = fit_centroids,
     .fit_by_scan = scan_centroids, .update = update_centroids},
    {"ganmf", DESCENDING | OBJECTIVES | GENETIC, RANK_GIVEN, .starts_from_svd = true,
     .solvers = {&hals_method, &kl_coordinate_method}, .fit = fit_factors},
    {"mixture", (DESCENDING & ~BIT(OPTION_SAMPLE_WEIGHTING)) | UPDATING | STEERING, RANK_GIVEN,
     .starts_from_svd = true, .mixes = true, .solvers = {&hals_method}, .fit = fit_clusters,
     .fit_by_scan = scan_mixture, .update = update_mixture},
    {"linear",
     FITTING | STOPPING | BIT(OPTION_SAMPLE_WEIGHT) | BIT(OPTION_CLASS_WEIGHT) |
         BIT(OPTION_REGULARIZATION),
     RANK_OF_LABELS, .by_margins = true, .fit = fit_linear},
};

const int n_methods = lengthof(methods);

const MethodSpec given_basis = {"from_basis", READING | BIT(OPTION_MISSING) | BIT(OPTION_LOSS),
                                RANK_OF_SAMPLES, .fit = take_samples_as_basis};

const MethodSpec *method_by_name(const char *name)
{
    const char *names[lengthof(methods) + 1] = {0};

    for (size_t i = 0; i < lengthof(methods); i++)
        names[i] = methods[i].name;
    return &methods[choice_by_name("method", names, name)];
}

const MethodSpec *default_method(bool by_labels)
{
    return method_by_name(by_labels ? "centroid" : "hals");
}

const MethodSpec *local_method(const Options *options)
{
    return options->scheme == SCHEME_ROWS ? method_by_name("mu") : options->method;
}

SolveSettings solve_settings(const Options *options, int rank, const Factor *earlier)
{
    return (SolveSettings){
        .method = local_method(options)->solvers[options->rules.objective.loss],
        .rank = rank,
        .start = options->init,
        .earlier = earlier && earlier->values ? earlier : NULL,
        .seed = (uint64)options->seed,
        .tolerance = options->tolerance,
        .max_iterations = (int)options->max_iterations,
        .restarts = (int)options->restarts,
        .ncw = options->sample_weighting == SAMPLES_NCW,
        .population =
            options->method->options & BIT(OPTION_POPULATION) ? (int)options->population : 0,
        .generations = (int)options->generations,
        .scheme = options->scheme,
        .objective = options->rules.objective,
        .keeps_overlaps = options->method->update == update_factors &&
                          is_least_squares(&options->rules.objective) &&
                          options->rules.missing == MISSING_ERROR &&
                          options->sample_weighting == SAMPLES_UNWEIGHTED,
    };
}
