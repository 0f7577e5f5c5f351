#include "postgres.h"

#include "score/voters.h"
#include "util/names.h"

void check_neighbors(int64 neighbors, const MethodSpec *method)
{
    if (neighbors == 0 && method->family->rank != RANK_OF_LABELS)
        refuse_together("\"neighbors\": 0", psprintf("method \"%s\"", method->name),
                        "It picks the label of the strongest component. Use at least 1, or the "
                        "method linear or centroid.");
}

void check_neighbors_of_sets(int64 neighbors)
{
    if (neighbors > 0)
        refuse_together("\"neighbors\" above 0", "sets of labels",
                        "Each label is decided by its own weights. Use 0.");
}

static void require_labels(const Model *model)
{
    if (model->labels.n_names == 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the model has no labels"),
                errhint("Fit it on a source with a column named \"label\" that is not all NULL."));
}

void require_examples(const Model *model)
{
    if (model->labels.are_stale)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the model's stored neighbors have not been scored since its components "
                       "were edited"),
                errhint("Refit or refresh it once."));
    if (model->labels.n_examples == 0 && model->labels.n_names == 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the model has no labels, and stores no samples to be neighbors"),
                errhint("Fit it with the option \"neighbors\": 10."));
    if (model->labels.n_examples == 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the model stores no samples to be neighbors"),
                errhint("Fit it with the option \"neighbors\": 10. If it was, all of its labelled "
                        "samples score zero."));
}

Voters model_voters(OpenModel *open, int32 neighbors, Metric metric)
{
    const Labels *labels = &open->model->labels;
    Voters voters = {.n_labels = labels->n_names, .neighbors = neighbors, .names = labels->names};

    require_labels(open->model);
    check_neighbors(neighbors, open->model->method);
    if (model_has_label_sets(open->model))
        check_neighbors_of_sets(neighbors);
    if (neighbors == 0) {

        voters.labels = labels->of_components;
    } else {
        require_examples(open->model);
        voters.index = model_neighbors(open, metric);
        voters.labels = labels->of_examples;
        voters.weights = labels->example_weights;
    }
    return voters;
}

Voters voters_for_titles(OpenModel *open)
{
    return (Voters){shown_rank(open->model), .names = model_titles(open)};
}
