#include "core/families/linear/lesson.h"

/* These keep a dual variable and its square within single precision. */
#define LEAST_COST 1e-15
#define LARGEST_COST 1e15

/* Small weights are dropped, if all of them together could move a usual margin by at most this. */
#define NEGLIGIBLE_MARGIN 0.05
#define FEW_WEIGHTS 100000

Lesson lesson_begin(Runtime *runtime, const Matrix *matrix, const Targets *targets)
{
    Lesson lesson = {matrix, targets, ALLOCATE(runtime, double, matrix->n_samples),
                     .samples = ALLOCATE(runtime, int32_t, matrix->n_samples),
                     .sizes = ALLOCATE(runtime, double, targets->n_labels)};

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        if (targets->classes[j] == NO_LABEL || sample_length(&matrix->samples[j]) == 0 ||
            sample_weight(matrix, j) == 0)
            continue;

        LabelSet own = target_labels(targets, j);

        lesson.weight += lesson.weights[j] = sample_weight(matrix, j);
        lesson.samples[lesson.count++] = j;
        for (int32_t i = 0; i < own.count; i++)
            lesson.sizes[own.members[i]] += lesson.weights[j];
    }
    return lesson;
}

double sample_cost(double weight, LabelSet labels, const double *label_costs, double plain_cost)
{
    double cost = labels.count > 0 ? 0 : plain_cost;

    for (int32_t i = 0; i < labels.count; i++)
        cost += label_costs[labels.members[i]] / labels.count;
    return fmax(LEAST_COST, fmin(LARGEST_COST, weight * cost));
}

typedef struct Copying {
    const Lesson *lesson;
    const Scaling *scaling;
    double reach;
} Copying;

static void copy_samples(void *argument, int64_t first, int64_t end, int worker)
{
    const Copying *self = argument;
    const Lesson lesson = *self->lesson;

    for (int64_t j = first; j < end; j++) {
        const Sample sample = lesson.matrix->samples[j];
        int64_t start = lesson.lines.offsets[j], count = lesson.lines.offsets[j + 1] - start;
        double squares = 0;

        for (int32_t i = 0; i < count; i++) {
            Entry entry = {lesson.matrix->n_features, INTERCEPT_VALUE};

            if (i < count - 1) {
                entry = sample_entry(&sample, i, lesson.matrix->n_features);
                entry.value = scaled_value(self->scaling, entry.index, entry.value, self->reach);
            }
            lines_set_entry(lesson.lines, lesson.precision, start + i, entry);
            squares += entry.value * entry.value;
        }
        lesson.squares[j] = squares;
    }
}

void lesson_prepare(Runtime *runtime, Lesson *lesson, const History *history, double reach,
                    Precision precision)
{
    const Matrix *matrix = lesson->matrix;
    int rank = lesson->targets->n_labels;
    int64_t *offsets = ALLOCATE(runtime, int64_t, matrix->n_samples + 1);
    double sizes[MAX_RANK], label_costs[MAX_RANK];

    for (int c = 0; c < rank; c++)
        sizes[c] = history->sizes[c] + lesson->sizes[c];
    find_label_costs(history, sizes, rank, label_costs);
    lesson->costs = ALLOCATE(runtime, double, matrix->n_samples);
    for (const int32_t *j = lesson->samples; j < lesson->samples + lesson->count; j++)
        lesson->costs[*j] = sample_cost(lesson->weights[*j], target_labels(lesson->targets, *j),
                                        label_costs, history->cost);
    for (int32_t j = 0; j < matrix->n_samples; j++)
        offsets[j + 1] =
            offsets[j] + (lesson->weights[j] > 0 ? sample_length(&matrix->samples[j]) + 1 : 0);
    lesson->precision = precision;
    lesson->lines =
        (SparseLines){offsets, runtime->allocate(runtime, (size_t)offsets[matrix->n_samples],
                                                 entry_size(precision))};
    lesson->squares = ALLOCATE(runtime, double, matrix->n_samples);
    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 2), copy_samples,
                          &(Copying){lesson, &history->scaling, reach});
}

void lesson_release(Runtime *runtime, Lesson *lesson)
{
    void *blocks[] = {lesson->weights,       lesson->costs,         lesson->squares,
                      lesson->lines.offsets, lesson->lines.entries, lesson->samples,
                      lesson->sizes};

    for (size_t i = 0; i < sizeof(blocks) / sizeof(*blocks); i++)
        RELEASE(runtime, blocks[i]);
}

/* Low costs make all weights small, and so they lower the bound too. */
double negligible_weight(const Lesson *lesson, double tolerance)
{
    const Matrix *matrix = lesson->matrix;
    double mean_cost = 0;

    if (matrix->dense || (int64_t)matrix->n_features * lesson->targets->n_labels < FEW_WEIGHTS ||
        lesson->count == 0)
        return 0;
    for (int32_t i = 0; i < lesson->count; i++)
        mean_cost += lesson->costs[lesson->samples[i]] / lesson->count;
    return fmin(1, mean_cost) *
           fmin(tolerance,
                NEGLIGIBLE_MARGIN /
                    sqrt((double)lesson->lines.offsets[matrix->n_samples] / lesson->count));
}

static void add_sample(const Lesson *lesson, int32_t j, const Factor *margins, double *sums,
                       double *activity)
{
    double signs[MAX_RANK], weight = lesson->weights[j];

    for (int64_t e = lesson->lines.offsets[j]; e < lesson->lines.offsets[j + 1] - 1; e++) {
        Entry entry = lines_entry(lesson->lines, lesson->precision, e);

        sums[entry.index] += weight * entry.value;
    }
    find_signs(target_labels(lesson->targets, j), margins->rank, signs);
    for (int c = 0; c < margins->rank; c++)
        activity[c] += shortfall(factor_get(margins, j, c), signs[c]) > 0 ? weight : 0;
}

static void remember_squares(Runtime *runtime, const Lesson *lesson, History *history)
{
    double total = history->weight + lesson->weight;

    for (int32_t i = 0; total > 0 && i < history->n_features; i++)
        history->squares[i] *= history->weight / total;
    for (const int32_t *j = lesson->samples; j < lesson->samples + lesson->count; j++) {
        double part = lesson->weights[*j] / total;

        for (int64_t e = lesson->lines.offsets[*j]; e < lesson->lines.offsets[*j + 1] - 1; e++) {
            Entry entry = lines_entry(lesson->lines, lesson->precision, e);

            history->squares[entry.index] += part * entry.value * entry.value;
        }
        runtime->poll(runtime);
    }
    history->weight = total;
}

void lesson_remember(Runtime *runtime, const Lesson *lesson, const Factor *margins,
                     History *history)
{
    double *sums = ALLOCATE(runtime, double, history->n_features), activity[MAX_RANK] = {0};

    remember_squares(runtime, lesson, history);
    for (int c = 0; c < margins->rank; c++) {
        if (lesson->sizes[c] == 0)
            continue;
        for (const int32_t *j = lesson->samples; j < lesson->samples + lesson->count; j++) {
            if (label_set_has(target_labels(lesson->targets, *j), c)) {
                add_sample(lesson, *j, margins, sums, activity);
                runtime->poll(runtime);
            }
        }
        blend_row(runtime, &history->means[c], history->sizes[c], sums, history->n_features,
                  lesson->sizes[c]);
        blend_row(runtime, &history->activity[c], history->sizes[c], activity, margins->rank,
                  lesson->sizes[c]);
        history->sizes[c] += lesson->sizes[c];
    }
    RELEASE(runtime, sums);
}
