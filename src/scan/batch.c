#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/methods/centroid.h"
#include "input/tidy.h"
#include "input/weighting.h"
#include "scan/batch.h"
#include "train/subsample.h"

void request_prepare(Runtime *runtime, PreparedRequest *prepared, const bytea *message)
{
    const Request *request = &prepared->request;
    const Frame *frame = &request->frame;

    prepared->request = request_decode(runtime, message);
    prepared->options = request_options(request);
    prepared->labels = interner_of(runtime, request->label_names, frame->n_labels);
    if (frame->kind != KIND_DENSE)
        prepared->features = interner_of(runtime, request->feature_names, frame->n_features);
    if (stage_projects(frame->stage)) {
        prepared->basis = basis_unpack(runtime, &request->basis, frame->n_features, frame->rank);
        prepared->projector =
            projector_create(runtime, &prepared->basis, options_objective(&prepared->options));
    }
}

void refuse_changed_source(void)
{
    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("source changed between passes"),
            errhint("A scan runs the query many times, so it must give the same rows each time. "
                    "Give TABLESAMPLE a REPEATABLE seed."));
}

static Overview take_overview(Runtime *runtime, const Dataset *dataset)
{
    const Matrix *matrix = &dataset->matrix;
    Overview overview = {
        .labels = {dataset->n_labels, dataset->label_names,
                   ALLOCATE(runtime, int64, dataset->n_labels)},
        .words = dataset->words,
    };

    if (!matrix->dense)
        overview.features = (NameCounts){matrix->n_features, dataset->feature_names,
                                         matrix_count_samples(runtime, matrix)};
    for (int32 j = 0; j < matrix->n_samples; j++) {
        overview.id_bytes += (int64)strlen(dataset->ids[j]);
        if (dataset->labels && dataset->labels[j] != NO_LABEL)
            overview.labels.counts[dataset->labels[j]]++;
        if (matrix->dense && !overview.shaped_by && matrix->samples[j].count > 0) {
            overview.shape = dataset->shape;
            overview.shaped_by = dataset->ids[j];
        }
    }
    return overview;
}

/* By sample, in the request's numbers. */
static int32 *match_labels(Runtime *runtime, const PreparedRequest *prepared,
                           const Dataset *dataset)
{
    int32 *labels = ALLOCATE(runtime, int32, dataset->matrix.n_samples);

    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        int32 own = dataset->labels ? dataset->labels[j] : NO_LABEL;

        labels[j] = own == NO_LABEL
                        ? NO_LABEL
                        : interner_find_string(prepared->labels, dataset->label_names[own]);
        CHECK_FOR_INTERRUPTS();
    }
    return labels;
}

StaticAssertDecl(NOT_FOUND == NO_LABEL, "a label that the overview did not see counts as none");

static const char **match_spellings(Runtime *runtime, const PreparedRequest *prepared,
                                    const Dataset *dataset)
{
    const char **spellings = ALLOCATE(runtime, const char *, prepared->request.frame.n_features);

    for (int32 own = 0; own < dataset->matrix.n_features; own++) {
        int32 feature = interner_find_string(prepared->features, dataset->feature_names[own]);

        if (feature != NOT_FOUND)
            spellings[feature] = dataset->displays[own];
        CHECK_FOR_INTERRUPTS();
    }
    return spellings;
}

static void match_features(Runtime *runtime, const PreparedRequest *prepared, Dataset *dataset)
{
    const Request *request = &prepared->request;
    int32 n_features = dataset->matrix.n_features;

    if (request->frame.stage == STAGE_COUNTING && dataset->displays)
        dataset->displays = match_spellings(runtime, prepared, dataset);
    if (prepared->features)
        dataset_match_features(dataset, prepared->features);
    else if (n_features > 0 && n_features != request->frame.n_features)
        refuse_changed_source();
    dataset->feature_names = request->feature_names;
    dataset->matrix.n_features = request->frame.n_features;
}

static double *largest_by_feature(Runtime *runtime, const Matrix *matrix)
{
    double *largest = ALLOCATE(runtime, double, matrix->n_features);

    for (int32 j = 0; j < matrix->n_samples; j++) {
        const Sample *sample = &matrix->samples[j];

        for (int32 i = 0; i < sample->count; i++) {
            double *own = &largest[sample_feature(sample, i)];

            *own = Max(*own, fabs(sample_value(sample, i)));
        }
        CHECK_FOR_INTERRUPTS();
    }
    return largest;
}

static FeatureCounts take_counting(Runtime *runtime, const PreparedRequest *prepared,
                                   const Dataset *dataset)
{
    const Matrix *matrix = &dataset->matrix;
    int64 *counts = matrix_count_samples(runtime, matrix);
    double *largest = largest_by_feature(runtime, matrix);
    Subsample drawn = {0, matrix->samples, dataset->ids, match_labels(runtime, prepared, dataset)};

    for (int32 j = 0; j < matrix->n_samples; j++) {
        if (draw_of(drawn.ids[j], prepared->options.seed) >
            prepared->request.fractions[1 + drawn.labels[j]])
            continue;
        drawn.samples[drawn.count] = drawn.samples[j];
        drawn.ids[drawn.count] = drawn.ids[j];
        drawn.labels[drawn.count++] = drawn.labels[j];
    }
    return (FeatureCounts){counts, dataset->displays, counts, largest, drawn};
}

static void add_sums(Runtime *runtime, const PreparedRequest *prepared, const Dataset *dataset,
                     Sums *sums)
{
    const Request *request = &prepared->request;
    const Matrix *matrix = &dataset->matrix;

    if (request->frame.stage == STAGE_CLASSES) {
        int32 *classes = request->frame.n_labels > 0 ? match_labels(runtime, prepared, dataset)
                                                     : ALLOCATE(runtime, int32, matrix->n_samples);

        centroid_add(runtime, matrix, classes, &sums->products, sums->strengths);
        return;
    }

    Projection projection =
        project_finitely(runtime, prepared->projector, (ProjectionRequest){matrix, true});

    sums_add(runtime, sums, matrix, prepared->projector, &projection,
             (Scaling){request->unit, request->totals});
}

void batch_accumulate(Runtime *runtime, const PreparedRequest *prepared, Dataset *dataset,
                      Accumulator *accumulator)
{
    const Request *request = &prepared->request;
    Stage stage = request->frame.stage;

    if (stage != STAGE_OVERVIEW || (dataset->matrix.dense && request->feature_names))
        match_features(runtime, prepared, dataset);
    dataset_tidy(runtime, dataset, &prepared->options);
    if (stage >= STAGE_CLASSES)
        matrix_apply_weights(
            runtime, &dataset->matrix,
            &(Weights){prepared->options.weighting, request->frame.n_features, NULL, request->idf});

    MatrixSummary values = matrix_summarize(runtime, &dataset->matrix);
    Summary summary = {request->frame, dataset->matrix.n_samples, values.n_empty_samples,
                       values.n_nonzeros};

    if (stage == STAGE_OVERVIEW)
        summary.overview = take_overview(runtime, dataset);
    else if (stage == STAGE_COUNTING)
        summary.counting = take_counting(runtime, prepared, dataset);
    else
        add_sums(runtime, prepared, dataset, accumulator_sums(accumulator));
    accumulator_add(accumulator, &summary);
}
