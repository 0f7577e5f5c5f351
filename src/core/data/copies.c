#include "core/data/copies.h"

#include "core/data/random.h"
#include "core/data/ranking.h"

/* A tail is long, so it gets a cheaper hash: a polynomial in the bits that a real has. */
#define TAIL_MULTIPLIER 0x9E3779B97F4A7C15

typedef struct Fingerprinting {
    const Matrix *matrix;
    double *prints;
} Fingerprinting;

static void take_prints(void *argument, int64_t first, int64_t end, int worker)
{
    const Fingerprinting *self = argument;

    for (int64_t j = first; j < end; j++) {
        const Sample *sample = &self->matrix->samples[j];
        Random sum = 0;

        for (int32_t i = 0; i < sample->count; i++)
            sum += random_branch((DoubleBits){.value = sample_value(sample, i) + 0.0}.bits,
                                 sample_feature(sample, i));
        for (int32_t i = 0; sample->tail && i < sample->tail->count; i++)
            sum = sum * TAIL_MULTIPLIER +
                  (DoubleBits){.value = sample->tail->values[i] + 0.0}.bits / (1 << 29);
        self->prints[j] = random_uniform(sum, 0);
    }
}

/* The samples without targets, or with an empty set of labels, have one label of their own. */
static LabelSet labels_of(const Targets *targets, int32_t j, int32_t *own_label)
{
    return targets && target_labels(targets, j).count > 0 ? target_labels(targets, j)
                                                          : (LabelSet){1, own_label};
}

/* Orders the samples so that equal ones are neighbours, the first of them first. */
static Ranking order_by_print(Runtime *runtime, const Matrix *matrix, const Targets *targets)
{
    Fingerprinting self = {matrix, ALLOCATE(runtime, double, matrix->n_samples)};
    Ranking order = ranking_create(runtime, matrix->n_samples);

    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 8), take_prints, &self);
    for (int32_t j = 0; j < matrix->n_samples; j++) {
        if (sample_length(&matrix->samples[j]) > 0 && (!targets || targets->classes[j] != NO_LABEL))
            ranking_offer(&order, self.prints[j], j);
        runtime->poll(runtime);
    }
    ranking_sort(&order);
    runtime->poll(runtime);
    RELEASE(runtime, self.prints);
    return order;
}

int32_t *find_leaders(Runtime *runtime, const Matrix *matrix, const Targets *targets,
                      int32_t n_folds)
{
    Ranking order = order_by_print(runtime, matrix, targets);
    int32_t last = targets ? targets->n_labels : 0,
            *leaders = ALLOCATE(runtime, int32_t, matrix->n_samples);
    int32_t *n_distinct = ALLOCATE(runtime, int32_t, last + 1);
    double *last_prints = ALLOCATE(runtime, double, last + 1);
    Ranked leader = {0};

    for (const Ranked *each = order.items; each < order.items + order.count; each++) {
        LabelSet own = labels_of(targets, each->index, &last);

        for (const int32_t *label = own.members; label < own.members + own.count; label++) {
            n_distinct[*label] += last_prints[*label] != each->value;
            last_prints[*label] = each->value;
        }
    }
    for (int32_t j = 0; j < matrix->n_samples; j++)
        leaders[j] = NO_LEADER;
    for (const Ranked *each = order.items; each < order.items + order.count; each++) {
        LabelSet own = labels_of(targets, each->index, &last);
        bool has_enough = true;

        for (int32_t i = 0; i < own.count; i++)
            has_enough &= n_distinct[own.members[i]] >= n_folds;
        if (!has_enough)
            continue;
        leader = leader.value == each->value ? leader : *each;
        leaders[each->index] = leader.index;
    }
    RELEASE(runtime, order.items);
    RELEASE(runtime, n_distinct);
    RELEASE(runtime, last_prints);
    return leaders;
}
