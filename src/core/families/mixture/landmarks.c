#include "core/families/mixture/landmarks.h"

#include <math.h>

#include "core/data/ranking.h"
#include "core/families/mixture/embeddings.h"
#include "core/fit/sums.h"
#include "core/linalg/gram.h"

#define MOST_LANDMARKS 500
#define NEAREST 8

/* What the landmarks weigh beside words of unit norm. */
#define WEIGHT_OF_LANDMARKS 1.5

typedef struct Described {
    Fitting fitting; /* stands first, so that it leads to the rest */
    Matrix matrix;
    MatrixSummary summary;
    Factor earlier;
    Entry *entries;
    const Sample *given;
    Factor landmarks; /* a unit column for each */
    int32_t n_words;
    int n_nearest;
} Described;

static Factor draw_landmarks(Runtime *runtime, const Matrix *matrix, uint64_t seed)
{
    Ranking drawn = ranking_create(runtime, MOST_LANDMARKS);

    for (int32_t j = 0; j < matrix->n_samples; j++) {
        if (matrix->samples[j].tail && sample_weight(matrix, j) > 0)
            ranking_offer(&drawn, log(random_uniform(seed, j)) / sample_weight(matrix, j), j);
        runtime->poll(runtime);
    }

    Factor landmarks = factor_create(runtime, matrix->n_tail, (int)larger(1, drawn.count), SINGLE);

    for (int c = 0; c < drawn.count; c++)
        for (int32_t i = 0; i < landmarks.count; i++)
            factor_set(&landmarks, i, c, matrix->samples[drawn.items[c].index].tail->values[i]);
    set_lengths(runtime, &landmarks, 1);
    RELEASE(runtime, drawn.items);
    return landmarks;
}

/* A landmark counts as far as it is nearer than the first one that is left out. */
static void append_nearest(const Described *self, const float *products, double norm,
                           Sample *sample)
{
    Ranked items[NEAREST + 1];
    Ranking nearest = {.items = items, .capacity = self->n_nearest + 1};
    Entry *first = sample->entries + sample->count, *end = first;
    double squares = 0, least = 0;

    for (int c = 0; c < self->landmarks.rank; c++) {
        if (products[c] > least) {
            ranking_offer(&nearest, products[c], c);
            least = nearest.count == nearest.capacity ? items->value : 0;
        }
    }
    /* Copies tie with each other, and must not all be left out. */
    least *= 0.999;
    for (int c = 0; c < self->landmarks.rank && end < first + nearest.capacity; c++) {
        if (products[c] > least) {
            *end = (Entry){self->n_words + c, products[c] - least};
            squares += end->value * end->value;
            end++;
        }
    }
    for (Entry *each = first; each < end; each++)
        each->value *= norm / sqrt(squares);
    sample->count += (int32_t)(end - first);
}

static double describe_samples(void *argument, const ItemBlock *block)
{
    const Described *self = argument;

    for (int row = 0; row < block->count; row++) {
        const Sample *given = &self->given[block->first + row];
        Sample *sample = &self->matrix.samples[block->first + row];

        for (; sample->count < given->count; sample->count++)
            sample->entries[sample->count] = given->entries[sample->count];
        append_nearest(self, (const float *)block->products + (int64_t)row * self->landmarks.stride,
                       WEIGHT_OF_LANDMARKS * tail_norm(given), sample);
    }
    return 0;
}

/* A component has the landmarks that are at least half as near as its nearest. */
static Factor describe_components(Runtime *runtime, const Described *self, const Factor *given)
{
    const Factor *landmarks = &self->landmarks;
    Factor words = word_rows(*given, landmarks->count),
           means = embedded_rows(*given, landmarks->count);
    Factor all = factor_create(runtime, self->matrix.n_features, given->rank, DOUBLE);
    Factor near = embedded_rows(all, landmarks->rank);
    double lengths[MAX_RANK], largest[MAX_RANK] = {0};

    factor_assign(runtime, &all, &words);
    for (int32_t l = 0; l < near.count; l++) {
        double *row = factor_row(&near, l);

        for (int32_t i = 0; i < means.count; i++)
            add_multiple(row, factor_get(landmarks, i, l), factor_row(&means, i), near.rank);
        for (int c = 0; c < near.rank; c++)
            largest[c] = row[c] > largest[c] ? row[c] : largest[c];
        runtime->poll(runtime);
    }
    for (int32_t l = 0; l < near.count; l++)
        for (int c = 0; c < near.rank; c++)
            factor_set(&near, l, c, fmax(0, factor_get(&near, l, c) - largest[c] / 2));
    set_lengths(runtime, &near, WEIGHT_OF_LANDMARKS);
    component_norms(runtime, &means, lengths);
    factor_scale(runtime, &near, lengths);
    return all;
}

static void make_room(Runtime *runtime, Described *self, const Matrix *matrix)
{
    Entry *next = self->entries = ALLOCATE(
        runtime, Entry, matrix_stored(matrix) + (int64_t)matrix->n_samples * (self->n_nearest + 1));

    self->matrix = (Matrix){self->n_words + self->landmarks.rank, matrix->n_samples,
                            .samples = ALLOCATE(runtime, Sample, matrix->n_samples),
                            .weights = matrix->weights};
    for (int32_t j = 0; j < matrix->n_samples;
         next += matrix->samples[j++].count + self->n_nearest + 1)
        self->matrix.samples[j].entries = next;
}

const Fitting *describe_by_landmarks(Runtime *runtime, const Fitting *fitting)
{
    const Matrix *matrix = fitting->matrix;

    if (matrix->n_tail == 0)
        return fitting;

    Described *self = ALLOCATE(runtime, Described, 1);
    SolveSettings *settings = &self->fitting.settings;

    *self = (Described){*fitting, .given = matrix->samples,
                        .landmarks = draw_landmarks(runtime, matrix, fitting->settings.seed),
                        .n_words = matrix->n_features - matrix->n_tail};
    self->n_nearest = (int)smaller(NEAREST, divide_up(self->landmarks.rank, 2));
    make_room(runtime, self, matrix);

    Embeddings *embeddings = embeddings_create(runtime, matrix, self->landmarks.rank);

    (void)blocks_run(embeddings->blocks,
                     &(BlockUpdate){SAMPLES, &self->landmarks, describe_samples, self});
    embeddings_release(runtime, embeddings);
    self->summary = matrix_summarize(runtime, &self->matrix);
    self->fitting.matrix = &self->matrix;
    self->fitting.summary = &self->summary;
    if (settings->earlier) {
        self->earlier = describe_components(runtime, self, settings->earlier);
        settings->earlier = &self->earlier;
    }
    if (settings->steering.n_fixed > 0)
        settings->steering.fixed.values =
            describe_components(runtime, self, &settings->steering.fixed.values);
    factor_release(runtime, &self->landmarks);
    return &self->fitting;
}

void described_release(Runtime *runtime, const Fitting *described, const Fitting *fitting)
{
    Described *self = (Described *)described;

    if (described == fitting)
        return;
    factor_release(runtime, &self->earlier);
    RELEASE(runtime, self->entries);
    RELEASE(runtime, self->matrix.samples);
    RELEASE(runtime, self);
}
