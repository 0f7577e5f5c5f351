#include "core/linalg/partial_gram.h"
#include "core/kernels/kernels.h"
#include "core/linalg/gram.h"
#include <string.h>

#define GATHERED_ROWS 64

/* What subtraction leaves of a diagonal entry is rounding below this fraction. */
#define CANCELLED 1e-11

PartialGram partial_gram_create(Runtime *runtime, int rank)
{
    PartialGram partial = {runtime, .gram = factor_create_square(runtime, rank, DOUBLE)};

    partial.rows = factor_create(runtime, GATHERED_ROWS, rank, DOUBLE);
    partial.product = factor_create_square(runtime, rank, DOUBLE);
    return partial;
}

void partial_gram_release(Runtime *runtime, PartialGram *partial)
{
    factor_release(runtime, &partial->gram);
    factor_release(runtime, &partial->rows);
    factor_release(runtime, &partial->product);
}

void partial_gram_begin(PartialGram *partial, const Factor *factor)
{
    partial->factor = factor;
    partial->n_rows = 0;
    memset(partial->gram.values, 0, sizeof(double) * factor->rank * factor->stride);
}

/* Rows are gathered first, because the kernel is fast only on many that lie side by side. */
static void add_gathered(PartialGram *partial)
{
    int rank = partial->gram.rank, count = partial->n_rows;

    partial->n_rows = 0;
    if (count == 0 || partial->runtime->cancelled())
        return;
    partial->runtime->kernels[DOUBLE].gram(&partial->rows, 0, count, partial->product.values);
    for (int c = 0; c < rank; c++) {
        double *restrict sums = factor_row(&partial->gram, c);
        const double *product = factor_row(&partial->product, c);

        for (int d = c; d < rank; d++)
            sums[d] += product[d];
    }
}

void partial_gram_add(PartialGram *partial, int32_t item, double multiplier)
{
    double *restrict gathered = factor_row(&partial->rows, partial->n_rows);
    const double *row = factor_row(partial->factor, item);

    for (int c = 0; c < partial->rows.rank; c++)
        gathered[c] = multiplier * row[c];
    if (++partial->n_rows == GATHERED_ROWS)
        add_gathered(partial);
}

void partial_gram_end(PartialGram *partial)
{
    add_gathered(partial);
    gram_mirror(&partial->gram);
}

/* Replaces gram by whole − gram. A component of which only rounding is left becomes zero. */
static void subtract_from(const Factor *whole, const Factor *gram)
{
    double survives[MAX_RANK];

    for (int c = 0; c < gram->rank; c++)
        survives[c] = factor_get(gram, c, c) < (1 - CANCELLED) * factor_get(whole, c, c);
    for (int c = 0; c < gram->rank; c++) {
        double *restrict row = factor_row(gram, c);
        const double *all = factor_row(whole, c);

        for (int d = 0; d < gram->rank; d++)
            row[d] = (all[d] - row[d]) * survives[c] * survives[d];
    }
}

void partial_gram_of_known(PartialGram *partial, const Factor *factor, const Factor *whole,
                           Known known)
{
    bool from_list = known.only_listed || 2 * known.count < factor->count;
    int64_t next = 0;

    partial_gram_begin(partial, factor);
    for (; from_list && next < known.count; next++)
        partial_gram_add(partial, known.listed[next].index, 1);
    for (int32_t i = 0; !from_list && i < factor->count; i++) {
        if (next < known.count && known.listed[next].index == i)
            next++;
        else if (!known.groups || known.groups[i] != known.group)
            partial_gram_add(partial, i, 1);
    }
    partial_gram_end(partial);
    if (from_list && !known.only_listed)
        subtract_from(whole, &partial->gram);
}
