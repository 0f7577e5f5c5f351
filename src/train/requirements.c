#include "postgres.h"

#include "train/requirements.h"

void require_rows(int64 n_samples)
{
    if (n_samples == 0)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("source returned no rows"),
                errhint("Run the query by itself, as the same role, to see why."));
}

void require_samples(const Options *options, int64 n_samples)
{
    if (n_samples < options->min_samples)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("source has " INT64_FORMAT " samples, but min_samples is " INT64_FORMAT,
                       n_samples, options->min_samples),
                errhint("Check that its tables are fully loaded, or lower the option."));
}

static void require_half(const Options *options, int64 now, int64 before, const char *what)
{
    if (2 * now < before &&
        (!option_is_given(options, OPTION_MIN_SAMPLES) || now < options->min_samples))
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("source has " INT64_FORMAT " %s, where the last whole fit had " INT64_FORMAT,
                       now, what, before),
                errhint("Check that its tables are fully loaded. If they are, give the option "
                        "min_samples, with the fewest that will do."));
}

void require_enough_samples(const Options *options, const Lineage *lineage, SourceSize size)
{
    require_samples(options, options->n_samples);
    if (!lineage || !lineage->is_refresh)
        return;

    SourceSize before = source_size_of(lineage->earlier.model);

    require_half(options, size.n_filled, before.n_filled, "samples that are not empty");
    require_half(options, size.n_labelled, before.n_labelled, "labelled samples");
}

void require_weight(double total_weight)
{
    if (total_weight == 0)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("every sample has the sample_weight 0"),
                errhint("Give the samples to learn from a weight above 0."));
}

void require_nonzeros(int64 n_nonzeros)
{
    if (n_nonzeros == 0)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("no features are left to fit"),
                errdetail("Every sample is NULL, empty or all zero."),
                errhint("Check that the source returns values other than zero."));
}

void refuse_no_labels(const char *what_needs_them)
{
    ereport(
        ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
        errmsg("%s needs labels, but the source has no label that is not NULL", what_needs_them),
        errhint("Name the class column \"label\": SELECT id, body, queue AS label FROM tickets. "
                "To fit without labels, give a rank."));
}

void check_rank_limit(int64 rank)
{
    if (rank > MAX_RANK)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("a model can have at most %d components, not " INT64_FORMAT, MAX_RANK, rank),
                errhint("Use fewer components. The methods centroid and linear have one for each "
                        "label; with a rank, labels are not limited."));
}

void check_rank_for_data(int64 n_samples, int32 n_features, int rank)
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
