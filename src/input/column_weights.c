#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/data/ranking.h"
#include "input/column_reader.h"
#include "input/column_weights.h"
#include "input/relevance.h"
#include "util/arena.h"

/* A number is a line through so many of its quantiles, so neither its scale nor its skew matters.
 */
#define KNOTS 9

/* What a relevant block weighs beside a text of unit norm. With no text, each weighs 1. */
#define WEIGHT_OF_COLUMN 0.4
#define WEIGHT_OF_EMBEDDING 1.5
#define LEAST_WEIGHT 0.001

/* So much of the mean is taken away, since embeddings that are all equal must not become zero. */
#define CENTERING 0.999

/* Knots name their features, and must differ within the digits of those names. */
#define LEAST_STEP 2e-13
#define KNOT_FORMAT "%s=%.14g"

static void learn_knots(Runtime *runtime, const Matrix *matrix, int32 place, InputBlock *block)
{
    Ranking order = ranking_create(runtime, matrix->n_samples);
    int32 count = 0, n_distinct = 0;

    for (int32 j = 0; j < matrix->n_samples; j++) {
        double number = number_in_slots(matrix->samples[j].tail->values + place);

        if (sample_weight(matrix, j) > 0 && !isnan(number))
            ranking_offer(&order, -number, j);
        CHECK_FOR_INTERRUPTS();
    }
    ranking_sort(&order);
    CHECK_FOR_INTERRUPTS();
    for (int32 i = 0; i < order.count; i++)
        n_distinct += i == 0 || order.items[i].value != order.items[i - 1].value;
    block->constants = ALLOCATE(runtime, double, KNOTS + 1);
    /* A few distinct values are each a knot. Else the outer knots lie well inside any stray value.
     */
    for (int32 i = 0; i < (n_distinct <= KNOTS ? order.count : KNOTS); i++) {
        double knot =
            -order.items[n_distinct <= KNOTS ? i : (int32)((i + 0.1) / (KNOTS - 0.8) * order.count)]
                 .value;

        if (count == 0 || knot - block->constants[count - 1] > LEAST_STEP * fabs(knot))
            block->constants[count++] = knot + 0.0;
    }
    block->width = count + 1;
    RELEASE(runtime, order.items);
}

static void learn_centre(Runtime *runtime, const Dataset *dataset, int32 n_numbers,
                         InputBlock *block)
{
    const Matrix *matrix = &dataset->matrix;
    double total = 0;

    for (int32 j = 0; j < matrix->n_samples; j++) {
        const Tail *tail = matrix->samples[j].tail;
        int32 length = tail ? tail->count - n_numbers : 0;

        if (length == 0)
            continue;
        if (!block->constants)
            block->constants = ALLOCATE(runtime, double, block->width = length);
        if (length != block->width)
            refuse_embedding_length(origin_of_id(dataset->ids[j]), block, length, block->width);
        total += sample_weight(matrix, j);
        for (int32 i = 0; i < length; i++)
            block->constants[i] += sample_weight(matrix, j) * tail->values[n_numbers + i];
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 i = 0; total > 0 && i < block->width; i++)
        block->constants[i] *= CENTERING / total;
}

void learn_constants(Runtime *runtime, const Dataset *dataset, InputBlocks *input)
{
    int32 n_numbers = 0;

    for (InputBlock *block = input->items + 1; block < input->items + input->count; block++) {
        if (block->weight == 0 && block->kind == KIND_NUMBER)
            learn_knots(runtime, &dataset->matrix, n_numbers, block);
        if (block->weight == 0 && block->kind == KIND_EMBEDDING)
            learn_centre(runtime, dataset, n_numbers, block);
        n_numbers += block->kind == KIND_NUMBER ? NUMBER_SLOTS : 0;
    }
}

void name_tail_features(Runtime *runtime, const InputBlocks *input, const char **names)
{
    Arena copies = {0}; /* lives as long as the runtime */

    for (const InputBlock *block = input->items + 1; block < input->items + input->count; block++) {
        const char *column = *block->columns.items;

        for (int32 i = 0; i < block->width; i++) {
            char *name = block->kind == KIND_EMBEDDING ? psprintf("%s=[%d]", column, i + 1)
                         : i == block->width - 1
                             ? psprintf("%s=NULL", column)
                             : psprintf(KNOT_FORMAT, column, block->constants[i]);

            *names++ = arena_copy_string(runtime, &copies, name, strlen(name));
            pfree(name);
        }
    }
}

/* A number is shared between the knots on either side of it. The values must be zero. */
static void spread_number(const InputBlock *block, double number, float *values)
{
    const double *knots = block->constants;
    int32 last = block->width - 2, below = 0;

    if (isnan(number) || last < 0) {
        values[last + 1] = isnan(number) ? 1 : 0;
        return;
    }
    while (below < last && number >= knots[below + 1])
        below++;
    if (below < last && number > knots[below])
        values[below + 1] = (float)((number - knots[below]) / (knots[below + 1] - knots[below]));
    values[below] = 1 - values[below + 1];
}

/* Unit vectors lie at this distance from their centre, as the root of the mean square. */
static double spread_of(const InputBlock *block)
{
    double norm = vector_norm(block->constants, block->width);

    return sqrt(fmax(1 - CENTERING, 1 - norm * norm));
}

typedef struct Spreading {
    const Matrix *matrix;
    const InputBlocks *input;
    const uint8 *blocks;
    char *tails; /* room for all new ones; NULL if they can take the place of the old */
    double reciprocal_spread;
} Spreading;

static Tail *spread_tail(const Spreading *self, const Tail *read, Tail *tail)
{
    const InputBlocks *input = self->input;
    const float *next = read->values, *end = next + read->count;
    float *values = tail->values;

    for (const InputBlock *block = input->items + 1; block < input->items + input->count;
         values += block++->width) {
        if (block->kind == KIND_NUMBER) {
            spread_number(block, number_in_slots(next), values);
            next += NUMBER_SLOTS;
        }
        for (int32 i = 0; block->kind == KIND_EMBEDDING && next < end && i < block->width; i++)
            values[i] = (float)((next[i] - block->constants[i]) * self->reciprocal_spread);
    }
    tail->count = self->matrix->n_tail;
    return tail;
}

static void spread_samples(void *argument, int64_t first, int64_t end, int worker)
{
    const Spreading *self = argument;

    for (int64_t j = first; j < end; j++) {
        Sample *sample = &self->matrix->samples[j];
        Entry *last = sample->entries + sample->count;
        int32 counts[MOST_BLOCKS];

        memset(counts, 0, sizeof(int32) * self->input->count);
        for (const Entry *each = sample->entries; each < last; each++)
            counts[self->blocks[each->index]]++;
        for (Entry *each = sample->entries; each < last; each++)
            if (self->blocks[each->index] > 0)
                each->value = 1 / sqrt(counts[self->blocks[each->index]]);
        if (sample->tail && self->matrix->n_tail == 0)
            sample->tail = NULL;
        if (sample->tail)
            sample->tail = spread_tail(
                self, sample->tail,
                self->tails ? (Tail *)(self->tails + j * tail_size(self->matrix->n_tail))
                            : sample->tail);
    }
}

void spread_columns(Runtime *runtime, Matrix *matrix, const InputBlocks *input, const uint8 *blocks)
{
    const InputBlock *embedding = find_block(input, KIND_EMBEDDING);
    Spreading self = {matrix, input, blocks,
                      .reciprocal_spread = embedding ? 1 / spread_of(embedding) : 1};

    matrix->n_tail = tail_width(input, N_KINDS);
    if (find_block(input, KIND_NUMBER))
        self.tails = runtime->allocate(runtime, matrix->n_samples, tail_size(matrix->n_tail));
    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 4), spread_samples,
                          &self);
}

void learn_column_weights(Runtime *runtime, const Dataset *dataset, InputBlocks *input,
                          const uint8 *blocks, bool by_labels)
{
    double relevances[MOST_BLOCKS];
    bool has_words = find_relevances(runtime, dataset, input, blocks, by_labels, relevances);

    for (int32 b = 1; b < input->count; b++) {
        double whole = input->items[b].kind == KIND_EMBEDDING && by_labels && has_words
                           ? WEIGHT_OF_EMBEDDING
                       : input->items[b].kind == KIND_EMBEDDING ? 1
                       : has_words                              ? WEIGHT_OF_COLUMN
                                                                : 1;

        input->items[b].weight = fmax(LEAST_WEIGHT, whole * relevances[b]);
    }
}

static void weigh_samples(void *argument, int64_t first, int64_t end, int worker)
{
    const Spreading *self = argument;
    const InputBlocks *input = self->input;

    for (int64_t j = first; j < end; j++) {
        Sample *sample = &self->matrix->samples[j];
        float *values = sample->tail ? sample->tail->values : NULL;
        double squares = 0;

        for (Entry *each = sample->entries; each < sample->entries + sample->count; each++) {
            if (self->blocks[each->index] > 0) {
                each->value *= input->items[self->blocks[each->index]].weight;
                squares += each->value * each->value;
            }
        }
        for (const InputBlock *block = input->items + 1;
             values && block < input->items + input->count; values += block++->width) {
            for (int32 i = 0; i < block->width; i++)
                values[i] *= (float)block->weight;
            /* A number says nothing by being NULL, and an embedding that is NULL is all zero. */
            if (block->kind == KIND_NUMBER
                    ? values[block->width - 1] == 0
                    : block->width > 0 && (values[0] != 0 || values[block->width - 1] != 0))
                squares += block->weight * block->weight;
        }
        /* Unknown words are now a smaller part of all that the sample says. */
        sample->unknown /= (float)(1 + squares);
    }
}

void weigh_columns(Runtime *runtime, const Matrix *matrix, const InputBlocks *input,
                   const uint8 *blocks)
{
    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 4), weigh_samples,
                          &(Spreading){matrix, input, blocks});
}
