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
        lesson.n_entries += sample_length(&matrix->samples[j]) + 1;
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

static void scale_samples(void *argument, int64_t first, int64_t end, int worker)
{
    const Copying *self = argument;
    const Lesson lesson = *self->lesson;

    for (int64_t j = first; j < end; j++) {
        const Sample *given = &lesson.matrix->samples[j], *scaled = &lesson.scaled[j];

        for (int32_t i = 0; scaled != given && i < scaled->count; i++) {
            Entry entry = sample_entry(given, i, lesson.matrix->n_features);

            scaled->entries[i] = (Entry){
                entry.index, scaled_value(self->scaling, entry.index, entry.value, self->reach)};
        }
        lesson.squares[j] = pow(sample_norm(scaled), 2) + INTERCEPT_VALUE * INTERCEPT_VALUE;
    }
}

/* The entries follow the samples in one block. */
static const Sample *room_for_scaled(Runtime *runtime, const Lesson *lesson)
{
    const Matrix *matrix = lesson->matrix;
    Sample *samples = runtime->allocate(
        runtime, 1, sizeof(Sample) * matrix->n_samples + sizeof(Entry) * lesson->n_entries);
    Entry *next = (Entry *)(samples + matrix->n_samples);

    for (int32_t j = 0; j < matrix->n_samples; next += samples[j++].count)
        samples[j] = (Sample){
            next, .count = lesson->weights[j] > 0 ? sample_length(&matrix->samples[j]) : 0};
    return samples;
}

void lesson_prepare(Runtime *runtime, Lesson *lesson, const History *history, double reach,
                    Precision precision)
{
    const Matrix *matrix = lesson->matrix;
    int rank = lesson->targets->n_labels;

    double sizes[MAX_RANK], label_costs[MAX_RANK];

    for (int c = 0; c < rank; c++)
        sizes[c] = history->sizes[c] + lesson->sizes[c];
    find_label_costs(history, sizes, rank, label_costs);
    lesson->costs = ALLOCATE(runtime, double, matrix->n_samples);
    for (const int32_t *j = lesson->samples; j < lesson->samples + lesson->count; j++)
        lesson->costs[*j] = sample_cost(lesson->weights[*j], target_labels(lesson->targets, *j),
                                        label_costs, history->cost);
    lesson->precision = precision;
    lesson->scaled = matrix->dense || matrix->n_tail > 0 || history->scaling.scales
                         ? room_for_scaled(runtime, lesson)
                         : matrix->samples;
    lesson->squares = ALLOCATE(runtime, double, matrix->n_samples);
    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 2), scale_samples,
                          &(Copying){lesson, &history->scaling, reach});
}

void lesson_release(Runtime *runtime, Lesson *lesson)
{
    void *blocks[] = {lesson->weights, lesson->costs, lesson->squares, lesson->samples,
                      lesson->sizes};

    if (lesson->scaled != lesson->matrix->samples)
        RELEASE(runtime, lesson->scaled);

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
           fmin(tolerance, NEGLIGIBLE_MARGIN / sqrt((double)lesson->n_entries / lesson->count));
}

static inline void prefetch_sum(const double *sums, Sample sample, int32_t i)
{
    prefetch_stream(sample.entries + i);
    __builtin_prefetch(sums + sample.entries[smaller(i + 32, sample.count - 1)].index, 1);
}

static void add_sample(const Lesson *lesson, int32_t j, const Factor *margins, double *sums,
                       double *activity)
{
    double signs[MAX_RANK], weight = lesson->weights[j];

    const Sample sample = lesson->scaled[j];

    for (int32_t i = 0; i < sample.count; i++) {
        prefetch_sum(sums, sample, i);
        sums[sample.entries[i].index] += weight * sample.entries[i].value;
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
    for (int32_t j = 0; j < lesson->matrix->n_samples; j++) {
        const Sample sample = lesson->scaled[j];
        double part = lesson->weights[j] / total;

        for (int32_t i = 0; part > 0 && i < sample.count; i++) {
            prefetch_sum(history->squares, sample, i);
            history->squares[sample.entries[i].index] +=
                part * sample.entries[i].value * sample.entries[i].value;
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
