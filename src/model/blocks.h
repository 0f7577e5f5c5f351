/*
 * A model's input is a list of blocks. The first is dense, sparse or text. After text, which may
 * have no column, each further column is a block.
 */
#pragma once

#include "utils/array.h"

#include "core/runtime.h"
#include "util/json.h"

/* Models store the numbers of these two, so never reuse one. */
typedef enum Kind {
    KIND_DENSE,
    KIND_SPARSE,
    KIND_DOCUMENT,
    /* The values of these two are features with names such as "plan=team". */
    KIND_CATEGORY,
    KIND_KEYWORDS,
    /* These two have the last features, in the order of the blocks. Samples hold them in their
       tails. */
    KIND_NUMBER,
    KIND_EMBEDDING,
    N_KINDS
} Kind;

#define N_FIRST_KINDS KIND_CATEGORY
#define MOST_BLOCKS 250
#define LONGEST_EMBEDDING 16000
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
    int32 weighting; /* Weighting, of the first block */
    Shape shape;

    /* Only an input of several blocks has these. */
    Strings columns;
    double weight; /* beside the text's; 0 until it has been learned, with all below */
    int32 width;   /* its values in a tail: one for each knot and one for NULL, or an embedding's */
    double *constants; /* as many: a number's knots, which ascend but for the last, or an
                          embedding's centre */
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

/* Whether each feature has a multiplier. */
bool is_weighted(const InputBlocks *input);

/* Whether the multipliers are inverse document frequencies, and samples get unit norm. */
static inline bool has_idf(const InputBlocks *input)
{
    return is_weighted(input) && input->items->weighting != WEIGHTING_SCALE;
}

/* Whether both have the same kind of first block, so that their features can be matched. */
bool inputs_are_alike(const InputBlocks *a, const InputBlocks *b);

/* The kind of a whole input, as nnmf.info() and messages call it. */
const char *input_kind_name(const InputBlocks *input);

InputBlocks lone_block(Runtime *runtime, InputBlock block);

static inline bool shapes_equal(const Shape *a, const Shape *b)
{
    return a->n_dimensions == b->n_dimensions &&
           memcmp(a->lengths, b->lengths, sizeof(int32) * a->n_dimensions) == 0;
}

static inline bool is_mixed(const InputBlocks *input)
{
    return input->count > 1;
}

/* How many features are those of tails, for a kind of block or with N_KINDS for all. */
int32 tail_width(const InputBlocks *input, Kind kind);

/* The number of the block that has the feature with this name as a value, or 0. */
int block_of_value(const InputBlocks *input, const char *feature);

/* A copy of the list, which shares the names and the constants. */
InputBlocks copy_blocks(Runtime *runtime, const InputBlocks *input);

struct Codec;
/* All that the first block lacks, and the further ones. */
void codec_further_blocks(struct Codec *codec, InputBlocks *input, int32 n_features);
