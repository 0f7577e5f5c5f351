/* The table of methods: what each needs, what it allows, and how it fits. */
#pragma once

#include "core/fit/fit.h"
#include "core/fit/updating.h"
#include "train/options/options.h"

typedef struct Training Training;

/* Whether the rank is an argument, or each label or each sample becomes a component. */
typedef enum RankSource { RANK_GIVEN, RANK_OF_LABELS, RANK_OF_SAMPLES } RankSource;

typedef struct MethodSpec {
    const char *name;
    uint64 options; /* BIT(OptionId) for those that it allows */
    RankSource rank;
    bool needs_non_negative, starts_from_svd;
    bool mixes;      /* its scores are probabilities, and its solver only makes its start */
    bool by_margins; /* it tells labels apart, and reconstructs nothing */
    const Method *solvers[N_LOSSES]; /* by Loss, if it descends */
    Fit (*fit)(Training *training);
    Fit (*fit_by_scan)(Training *training); /* NULL if it must hold the samples */
    Fit (*update)(Runtime *runtime, const Updating *updating); /* NULL if it cannot */
} MethodSpec;

/* The list lacks the method of from_basis, which fits nothing. */
extern const MethodSpec methods[], given_basis;
extern const int n_methods;

const MethodSpec *method_by_name(const char *name);

/* The method of a call that names none. */
const MethodSpec *default_method(bool by_labels);

/* The method whose steps a fit takes. It differs for a genetic search with rows as genes. */
const MethodSpec *local_method(const Options *options);

/* The earlier basis may be NULL, or have no values. */
SolveSettings solve_settings(const Options *options, int rank, const Factor *earlier);
