/*
 * The inner loops. Each exists in both precisions, as a plain reference and as vector code for
 * several instruction sets. Factor rows are aligned and padded as in factor.h, and every stride
 * counts values.
 *
 * A row of a product never depends on the other rows of the call. That is why a sample gets the
 * same scores, bit for bit, alone or in a batch.
 */
#pragma once

#include "core/data/factor.h"
#include "core/data/matrix.h"
#include <math.h>
#include <string.h>

/*
 * A sparse product waits for memory, so it is faster with narrow rows, which keep the upper half
 * of each value's bits. Two cache lines become one: each word has a value of the first line in its
 * upper half, and one of the second in its lower half.
 */
#define NARROW_WORDS (CACHE_LINE / 4)
#define UPPER_HALF (-0x10000)

static inline int narrow_stride(int stride)
{
    return (int)divide_up(stride, 2 * (int64_t)NARROW_WORDS) * NARROW_WORDS;
}

/* Which word of a narrow row has a component, and whether in its lower half. */
#define NARROW_WORD(component)                                                                     \
    ((component) / (2 * NARROW_WORDS) * NARROW_WORDS + (component) % NARROW_WORDS)
#define IS_LOWER_HALF(component) ((component) / NARROW_WORDS % 2)

/* Row r of out = Σ value × (row index of right), over entries offsets[r] to offsets[r + 1]. */
typedef struct SparseProduct {
    const int64_t *offsets;
    const void *entries; /* SingleEntry or Entry */
    int rows;
    const void *right;
    void *out;
    int stride;
    bool is_narrow; /* right is; only in single precision */
} SparseProduct;

/* Row index of out += value / divisor × row, for each entry. Nothing is fused. */
typedef struct Scatter {
    const Entry *entries;
    int64_t count;
    double divisor;
    const void *row;
    const Factor *out;
} Scatter;

/* Row r of out = Σ left[r][i] × (row i of right), over i < depth. */
typedef struct DenseProduct {
    const void *const *left;
    int rows;
    int64_t depth;
    const void *right;
    void *out;
    int width; /* the columns to compute: whole cache lines */
    int stride;
    int64_t gap; /* how many values lie between those of a row of left */
    bool adds;   /* to what out holds */
} DenseProduct;

/* Coordinate descent on ½xᵀGx − bᵀx over x ≥ 0, for each row x with its own row b. */
typedef struct Sweep {
    const Factor *gram;      /* G, square */
    const void *reciprocals; /* of G's diagonal; a 0 leaves that component as it is */
    const void *products;    /* b */
    const void *start;
    void *out;
    int rows;
    int sweeps;
    bool measure;  /* return Σ 2bᵀx − xᵀGx, the part of ‖A‖² that these rows capture */
    void *scratch; /* SWEEP_SCRATCH_ROWS rows */
} Sweep;

#define SWEEP_SCRATCH_ROWS 64

/*
 * Lowers Σ a·ln(a / y) − a over one item's entries, plus totals·x, where y is x times the entry's
 * row of the other factor. With that factor's column sums as totals, this is the item's divergence.
 */
typedef struct DivergenceStep {
    const void *entries; /* SingleEntry or Entry */
    int64_t count;
    const Factor *other;
    const double *totals; /* a 0 leaves that component as it is */
    void *x;
    int sweeps;    /* of coordinate descent; 0 for one multiplicative update instead */
    bool measure;  /* return the divergence afterwards */
    void *scratch; /* divergence_scratch_rows() rows */
} DivergenceStep;

/* Every y gains this, so that an entry that nothing fits yet pulls hard but not infinitely. */
#define LEAST_FITTED(real) ((real)(sizeof(real) == sizeof(float) ? 1e-12 : 1e-100))

/*
 * A step's scratch holds the other factor's rows, transposed and padded, and three values for each
 * entry. Longest is the most entries that an item has.
 */
static inline int32_t divergence_scratch_rows(int64_t longest)
{
    return (int32_t)((longest + 32) * 11 / 8 + 1);
}

/*
 * How far a coordinate can move without passing its minimum. With u = weight / y for each entry,
 * pull is Σ a·u, and mean is Σ a·u² / pull. The derivative at a distance d is total − Σ a·u / (1 +
 * u·d). Jensen's inequality bounds that on the way up, and the chord to the largest u on the way
 * down. Both bounds are right to second order, and neither lets a y reach zero.
 */
static inline double divergence_move(double total, double pull, double mean, double largest)
{
    if (pull >= total)
        return (pull - total) / (total * mean);
    return (pull - total) / ((total - pull) * largest + pull * mean);
}

/*
 * Dual coordinate descent on ½‖w‖² + Σ cost·max(0, 1 − sign·w·x)², for one cache line of labels at
 * once. Every array of reals has such a line for each of its items, and a spare lane has the sign
 * 0.
 */
typedef struct DualStep {
    const Sample *samples; /* sparse */
    Entry intercept;       /* which every sample has too */

    const int32_t *order; /* the samples to visit */
    int64_t count;
    const double *squares, *ridges; /* by sample: ‖x‖², and 1 / (2·cost) */
    const void *signs;              /* by sample */
    void *duals;                    /* by sample */
    void *weights;                  /* by feature */
    void *violations;               /* one line, raised to each projected gradient's magnitude */
    void *margins; /* if set, nothing moves, and this line gets the only sample's margins */
} DualStep;

typedef struct Kernels {
    const char *name;
    bool outruns_blas; /* on a product with few columns, for which BLAS mostly copies */
    void (*sparse_product)(const SparseProduct *product);
    void (*scatter)(const Scatter *scatter);
    void (*dense_product)(const DenseProduct *product);
    /* The upper triangle of XᵀX for some rows of X; the rest of out is unspecified. */
    void (*gram)(const Factor *x, int64_t first, int rows, void *out);
    double (*sweep)(const Sweep *sweep);
    /* out = max(0, fresh + momentum × (fresh − old)), where out may be old. */
    void (*extrapolate)(int64_t count, double momentum, const void *fresh, const void *old,
                        void *out);
    /* Writes narrow rows, and also the values that they stand for. Only in single precision. */
    void (*narrow)(const Factor *x, int64_t first, int rows, void *rounded, const Factor *narrow);
    double (*lower_divergence)(const DivergenceStep *step);

    /* Returns the samples' part of the objective, by the margins that they had when visited. */
    double (*dual_step)(const DualStep *step);

    /* Both work in place. Exponentials take values of at most 0, and logarithms of at least 1. */
    void (*exponentials)(int64_t count, void *values);
    void (*logarithms)(int64_t count, void *values);
} Kernels;

/* Each set is indexed by Precision. */
extern const Kernels plain_kernels[2];
extern const Kernels portable_kernels[2], portable_wide_kernels[2];
#ifdef __x86_64__
extern const Kernels avx2_kernels[2];
extern const Kernels avx512_kernels[2];
#endif

#define MAX_KERNEL_SETS 3

/* Lists the vector sets that this processor can run, fastest first, and returns how many. */
int kernels_supported(const Kernels *sets[MAX_KERNEL_SETS]);
const Kernels *kernels_fastest(void);

/*
 * Returns a set for the same processor with four doubles in a vector. Scoring uses it where the
 * order of a sum depends on the lanes, so that every processor gives the same bits.
 */
const Kernels *kernels_with_four_lanes(const Kernels *set);

/*
 * Denormals are up to a hundred times slower, and mean nothing to a solver. These two switch them
 * off and on for the calling thread, and return the mode to restore.
 */
unsigned denormals_flush(void);
unsigned denormals_keep(void);
void denormals_restore(unsigned mode);

#define KERNEL_SET(label, outruns_blas, suffix)                                                    \
    {                                                                                              \
        label, outruns_blas, sparse_product_##suffix, scatter_##suffix, dense_product_##suffix,    \
            gram_##suffix, sweep_##suffix, extrapolate_##suffix, narrow_##suffix,                  \
            lower_divergence_##suffix, dual_step_##suffix, exponentials_##suffix,                  \
            logarithms_##suffix                                                                    \
    }
