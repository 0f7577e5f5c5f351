/*
 * The solver's copy of A: in the working precision, laid out for products from either side, and
 * divided by its largest magnitude so that no step depends on the data's scale.
 */
#pragma once

#include "core/data/factor.h"
#include "core/data/matrix.h"

/* Item i's entries run from offsets[i] to offsets[i + 1]. */
typedef struct SparseLines {
    int64_t *offsets;
    void *entries; /* SingleEntry or Entry */
} SparseLines;

static inline size_t entry_size(Precision precision)
{
    return precision == SINGLE ? sizeof(SingleEntry) : sizeof(Entry);
}

static inline void lines_set_entry(SparseLines lines, Precision precision, int64_t e, Entry entry)
{
    if (precision == SINGLE)
        ((SingleEntry *)lines.entries)[e] = (SingleEntry){entry.index, (float)entry.value};
    else
        ((Entry *)lines.entries)[e] = entry;
}

static inline Entry lines_entry(SparseLines lines, Precision precision, int64_t e)
{
    if (precision == DOUBLE)
        return ((const Entry *)lines.entries)[e];
    return (Entry){((const SingleEntry *)lines.entries)[e].index,
                   ((const SingleEntry *)lines.entries)[e].value};
}

typedef struct Operand {
    Precision precision;
    int32_t count[2];     /* by Side */
    SparseLines lines[2]; /* by Side, if sparse */
    Factor dense;         /* one row per sample, if dense */
    Factor thin[2];       /* by Side, if it is only the product of these two */
    int64_t n_stored;
    double unit; /* what A was divided by */
    double mean, squared_norm;
} Operand;

Operand operand_create(Runtime *runtime, const Matrix *matrix, const MatrixSummary *summary,
                       Precision precision);
void operand_release(Runtime *runtime, Operand *operand);

/* Some of the features, or some of the samples. */
typedef struct Selection {
    int32_t count;
    int32_t *numbers; /* by item: its number among them, or −1 */
} Selection;

/* These two are for a sparse operand in single precision. The first gives each item's ‖a‖². */
double *operand_squares(Runtime *runtime, const Operand *operand, Side side);
Operand operand_select(Runtime *runtime, const Operand *whole, const Selection selections[2]);

static inline bool operand_is_sparse(const Operand *operand)
{
    return operand->lines[SAMPLES].offsets;
}

#define MAX_BLOCK_ITEMS 512

/*
 * Computes up to MAX_BLOCK_ITEMS rows of A·Hᵀ (FEATURES) or Aᵀ·W (SAMPLES), where other is H or W.
 * For a thin operand, other is that factor times the thin one of its side. Tasks may call it.
 */
void operand_multiply(const Runtime *runtime, const Operand *operand, Side side, int32_t first,
                      int rows, const Factor *other, void *out);

/* By BLAS, or by the dense kernel where that is faster. The columns are a factor's stride. */
void multiply_dense(const Runtime *runtime, const BlasProduct *product);
