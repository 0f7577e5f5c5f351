#include "postgres.h"

#include "train/solving.h"

void check_rank_limit(int64 rank)
{
    if (rank > MAX_RANK)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("a model can have at most %d components, not " INT64_FORMAT, MAX_RANK, rank),
                errhint("Use fewer components. Centroids have one for each label; with a rank, "
                        "labels are not limited."));
}

void check_rank(int64 n_samples, int32 n_features, int rank)
{
    int32 largest = (int32)Min(n_features, n_samples);

    if (rank > largest)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("rank %d is too high for this data: the largest valid rank is %d", rank,
                       largest),
                errdetail("There are " INT64_FORMAT " samples and, after pruning, %d features.",
                          n_samples, n_features),
                errhint("The rank can be at most the smaller of the two."));
}

void require_nonzeros(int64 n_nonzeros)
{
    if (n_nonzeros == 0)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("no features are left to fit"),
                errdetail("Every sample is NULL, empty or all zero."),
                errhint("Check that the source returns values other than zero."));
}

MatrixSummary summarize_nonzero(Runtime *runtime, const Matrix *matrix)
{
    MatrixSummary summary = matrix_summarize(runtime, matrix);

    require_nonzeros(summary.n_nonzeros);
    return summary;
}

static const Method *local_solver(const Options *options)
{
    static const Method *const solvers[N_METHODS] = {
        [METHOD_HALS] = &hals_method,     [METHOD_ANLS] = &anls_method,
        [METHOD_ONMF_L] = &onmf_l_method, [METHOD_ONMF_R] = &onmf_r_method,
        [METHOD_GANMF] = &hals_method,
    };

    if (options_are_multiplicative(options))
        return options->loss == LOSS_KL ? &kl_multiplicative_method : &mu_method;
    return options->loss == LOSS_KL ? &kl_coordinate_method : solvers[options->method];
}

SolveSettings solve_settings(const Options *options, int rank, const Factor *earlier)
{
    return (SolveSettings){
        .method = local_solver(options),
        .rank = rank,
        .start = options->init,
        .earlier = earlier,
        .seed = (uint64)options->seed,
        .tolerance = options->tolerance,
        .max_iterations = (int)options->max_iterations,
        .restarts = (int)options->restarts,
        .ncw = options->sample_weighting == SAMPLES_NCW,
        .population = options->method == METHOD_GANMF ? (int)options->population : 0,
        .generations = (int)options->generations,
        .scheme = options->scheme,
        .objective = options_objective(options),
    };
}

void warn_of_iteration_limit(const Options *options)
{
    ereport(WARNING,
            errmsg("the fit reached max_iterations (%d) before it converged",
                   (int)options->max_iterations),
            errhint("The model is usable. Raise max_iterations or tolerance to let it finish."));
}
