#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/methods/centroid.h"
#include "input/tidy.h"
#include "input/weighting.h"
#include "scan/batch.h"
#include "train/subsample.h"

void assignment_prepare(Runtime *runtime, Assignment *assignment, const bytea *message)
{
    const Request *request = &assignment->request;
    const Frame *frame = &request->frame;

    assignment->request = request_decode(runtime, message);
    assignment->options = request_options(request);
    assignment->labels = dictionary_of(runtime, request->label_names, frame->n_labels);
    if (frame->kind != KIND_DENSE)
        assignment->features = dictionary_of(runtime, request->feature_names, frame->n_features);
    if (stage_projects(frame->stage)) {
        assignment->basis = basis_unpack(runtime, &request->basis, frame->n_features, frame->rank);
        assignment->projector =
            projector_create(runtime, &assignment->basis, options_objective(&assignment->options));
    }
}

void refuse_changed_source(void)
{
    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION), errmsg("source changed between passes"),
            errhint("A scan runs the query many times, so it must give the same rows each time. "
                    "Give TABLESAMPLE a REPEATABLE seed."));
}

static Survey take_survey(Runtime *runtime, const Dataset *dataset)
{
    const Matrix *matrix = &dataset->matrix;
    Survey survey = {
        .labels = {dataset->n_labels, dataset->label_names,
                   ALLOCATE(runtime, int64, dataset->n_labels)},
        .words = dataset->words,
    };

    if (!matrix->dense)
        survey.features = (Counted){matrix->n_features, dataset->feature_names,
                                    matrix_count_samples(runtime, matrix)};
    for (int32 j = 0; j < matrix->n_samples; j++) {
        survey.id_bytes += (int64)strlen(dataset->ids[j]);
        if (dataset->labels && dataset->labels[j] != NO_LABEL)
            survey.labels.counts[dataset->labels[j]]++;
        if (matrix->dense && !survey.shaped_by && matrix->samples[j].count > 0) {
            survey.shape = dataset->shape;
            survey.shaped_by = dataset->ids[j];
        }
    }
    return survey;
}

/* By sample, in the request's numbers. */
static int32 *match_labels(Runtime *runtime, const Assignment *assignment, const Dataset *dataset)
{
    int32 *labels = ALLOCATE(runtime, int32, dataset->matrix.n_samples);

    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        int32 own = dataset->labels ? dataset->labels[j] : NO_LABEL;

        labels[j] = own == NO_LABEL
                        ? NO_LABEL
                        : dictionary_find_string(assignment->labels, dataset->label_names[own]);
        CHECK_FOR_INTERRUPTS();
    }
    return labels;
}

StaticAssertDecl(NOT_FOUND == NO_LABEL, "a label that the survey did not see counts as none");

static const char **match_spellings(Runtime *runtime, const Assignment *assignment,
                                    const Dataset *dataset)
{
    const char **spellings = ALLOCATE(runtime, const char *, assignment->request.frame.n_features);

    for (int32 own = 0; own < dataset->matrix.n_features; own++) {
        int32 feature = dictionary_find_string(assignment->features, dataset->feature_names[own]);

        if (feature != NOT_FOUND)
            spellings[feature] = dataset->displays[own];
        CHECK_FOR_INTERRUPTS();
    }
    return spellings;
}

static void match_features(Runtime *runtime, const Assignment *assignment, Dataset *dataset)
{
    const Request *request = &assignment->request;
    int32 n_features = dataset->matrix.n_features;

    if (request->frame.stage == STAGE_CENSUS && dataset->displays)
        dataset->displays = match_spellings(runtime, assignment, dataset);
    if (assignment->features)
        dataset_match_features(dataset, assignment->features);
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

static Census take_census(Runtime *runtime, const Assignment *assignment, const Dataset *dataset)
{
    const Matrix *matrix = &dataset->matrix;
    int64 *counts = matrix_count_samples(runtime, matrix);
    double *largest = largest_by_feature(runtime, matrix);
    Drawn drawn = {0, matrix->samples, dataset->ids, match_labels(runtime, assignment, dataset)};

    for (int32 j = 0; j < matrix->n_samples; j++) {
        if (draw_of(drawn.ids[j], assignment->options.seed) >
            assignment->request.fractions[1 + drawn.labels[j]])
            continue;
        drawn.samples[drawn.count] = drawn.samples[j];
        drawn.ids[drawn.count] = drawn.ids[j];
        drawn.labels[drawn.count++] = drawn.labels[j];
    }
    return (Census){counts, dataset->displays, counts, largest, drawn};
}

static void add_sums(Runtime *runtime, const Assignment *assignment, const Dataset *dataset,
                     Sums *sums)
{
    const Request *request = &assignment->request;
    const Matrix *matrix = &dataset->matrix;

    if (request->frame.stage == STAGE_CLASSES) {
        int32 *classes = request->frame.n_labels > 0 ? match_labels(runtime, assignment, dataset)
                                                     : ALLOCATE(runtime, int32, matrix->n_samples);

        centroid_add(runtime, matrix, classes, &sums->products, sums->strengths);
        return;
    }

    Projection projection =
        project_finitely(runtime, assignment->projector, (ProjectionRequest){matrix, true});

    sums_add(runtime, sums, matrix, assignment->projector, &projection,
             (Scaling){request->unit, request->totals});
}

void batch_tally(Runtime *runtime, const Assignment *assignment, Dataset *dataset, Tally *tally)
{
    const Request *request = &assignment->request;
    Stage stage = request->frame.stage;

    if (stage != STAGE_SURVEY || (dataset->matrix.dense && request->feature_names))
        match_features(runtime, assignment, dataset);
    dataset_tidy(runtime, dataset, &assignment->options);
    if (stage >= STAGE_CLASSES)
        matrix_apply_weights(runtime, &dataset->matrix,
                             &(Weights){assignment->options.weighting, request->frame.n_features,
                                        NULL, request->idf});

    MatrixSummary values = matrix_summarize(runtime, &dataset->matrix);
    Summary summary = {request->frame, dataset->matrix.n_samples, values.n_empty_samples,
                       values.n_nonzeros};

    if (stage == STAGE_SURVEY)
        summary.survey = take_survey(runtime, dataset);
    else if (stage == STAGE_CENSUS)
        summary.census = take_census(runtime, assignment, dataset);
    else
        add_sums(runtime, assignment, dataset, tally_sums(tally));
    tally_add(tally, &summary);
}
