/* A model's input is a list of blocks. Each reads some columns, and owns a range of the features.
 */
#pragma once

#include "utils/array.h"

#include "core/runtime.h"

/* Models store the numbers of these two, so never reuse one. */
typedef enum Kind { KIND_DENSE, KIND_SPARSE, KIND_DOCUMENT, N_KINDS } Kind;
typedef enum Weighting {
    WEIGHTING_NONE,
    WEIGHTING_TFIDF,
    WEIGHTING_LOG_TFIDF,
    WEIGHTING_SCALE,
    WEIGHTING_CHOSEN_LOG_TFIDF, /* nobody asked for it, so it takes values below 1 as they are */
    N_WEIGHTINGS
} Weighting;

/* The weighting as the option names it. */
static inline Weighting named_weighting(Weighting weighting)
{
    return weighting == WEIGHTING_CHOSEN_LOG_TFIDF ? WEIGHTING_LOG_TFIDF : weighting;
}

/* The shape of dense samples. Others have no dimensions. */
typedef struct Shape {
    int32 n_dimensions;
    int32 lengths[MAXDIM];
} Shape;

typedef struct InputBlock {
    int32 kind;      /* Kind */
    int32 weighting; /* Weighting */
    int32 first_feature, n_features;
    Shape shape;
} InputBlock;

typedef struct InputBlocks {
    int32 count;
    InputBlock *items;
} InputBlocks;

/* The first block of this kind, or NULL. */
const InputBlock *find_block(const InputBlocks *input, Kind kind);

static inline bool is_dense(const InputBlocks *input)
{
    return find_block(input, KIND_DENSE);
}

static inline bool has_text(const InputBlocks *input)
{
    return find_block(input, KIND_DOCUMENT);
}

/* Whether any block is weighted, so that each feature has a multiplier. */
bool is_weighted(const InputBlocks *input);

/* Whether the multipliers are inverse document frequencies, and samples get unit norm. */
static inline bool has_idf(const InputBlocks *input)
{
    return is_weighted(input) && input->items->weighting != WEIGHTING_SCALE;
}

/* Whether both have the same kinds of block, in the same order. */
bool inputs_are_alike(const InputBlocks *a, const InputBlocks *b);

/* The kind of a whole input, as nnmf.info() and messages call it. */
const char *input_kind_name(const InputBlocks *input);

InputBlocks lone_block(Runtime *runtime, InputBlock block);

static inline bool shapes_equal(const Shape *a, const Shape *b)
{
    return a->n_dimensions == b->n_dimensions &&
           memcmp(a->lengths, b->lengths, sizeof(int32) * a->n_dimensions) == 0;
}
