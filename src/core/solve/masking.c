#include "core/solve/masking.h"
#include "core/linalg/partial_gram.h"
#include <string.h>

typedef struct Workspace {
    PartialGram partial;
    Factor products, x; /* of the rows of one group */
} Workspace;

struct Masking {
    Runtime *runtime;
    const Matrix *matrix;
    Operand gaps;
    const SparseLines *listed;                  /* by Side; NULL if there are only groups */
    Workspace *workspaces;                      /* by worker */
    Factor within[N_GROUPS], without[N_GROUPS]; /* Gram matrices of the other factor */

    /* The running update. */
    Side side;
    const Factor *other, *gram;
};

static bool has_groups(const Masking *masking)
{
    return masking->matrix->groups[SAMPLES];
}

Masking *masking_create(Runtime *runtime, const Matrix *matrix, const Operand *operand, int rank)
{
    Masking *masking = ALLOCATE(runtime, Masking, 1);

    *masking =
        (Masking){runtime, matrix, .workspaces = ALLOCATE(runtime, Workspace, runtime->workers)};
    if (matrix->gaps)
        masking->gaps = operand_create(
            runtime, &(Matrix){matrix->n_features, matrix->n_samples, false, matrix->gaps},
            &(MatrixSummary){.largest = 1}, DOUBLE);
    masking->listed = matrix->only_listed ? operand->lines
                      : matrix->gaps      ? masking->gaps.lines
                                          : NULL;
    for (Workspace *workspace = masking->workspaces;
         workspace < masking->workspaces + runtime->workers; workspace++) {
        workspace->partial = partial_gram_create(runtime, rank);
        workspace->products =
            factor_create(runtime, masking->listed ? 0 : MAX_BLOCK_ITEMS, rank, DOUBLE);
        workspace->x = factor_create(runtime, workspace->products.count, rank, DOUBLE);
    }
    for (int group = 0; has_groups(masking) && group < N_GROUPS; group++) {
        masking->within[group] = factor_create_square(runtime, rank, DOUBLE);
        masking->without[group] = factor_create_square(runtime, rank, DOUBLE);
    }
    return masking;
}

void masking_release(Masking *masking)
{
    Runtime *runtime = masking->runtime;

    for (Workspace *workspace = masking->workspaces;
         workspace < masking->workspaces + runtime->workers; workspace++) {
        partial_gram_release(runtime, &workspace->partial);
        factor_release(runtime, &workspace->products);
        factor_release(runtime, &workspace->x);
    }
    for (int group = 0; group < N_GROUPS; group++) {
        factor_release(runtime, &masking->within[group]);
        factor_release(runtime, &masking->without[group]);
    }
    operand_release(runtime, &masking->gaps);
    RELEASE(runtime, masking->workspaces);
    RELEASE(runtime, masking);
}

static size_t square_bytes(const Factor *square)
{
    return sizeof(double) * square->rank * square->stride;
}

/* Takes the Gram matrix of one group's rows of the other factor. */
static void sum_within(void *argument, int64_t group, int64_t end, int worker)
{
    const Masking *masking = argument;
    const uint8_t *groups = masking->matrix->groups[!masking->side];
    PartialGram *partial = &masking->workspaces[worker].partial;

    partial_gram_begin(partial, masking->other);
    for (int32_t i = 0; i < masking->other->count; i++)
        if (groups[i] == group)
            partial_gram_add(partial, i, 1);
    partial_gram_end(partial);
    memcpy(masking->within[group].values, partial->gram.values, square_bytes(&partial->gram));
}

/* Adds up all groups but one. Subtracting would lose a component that lies within that group. */
static void sum_without(void *argument, int64_t group, int64_t end, int worker)
{
    const Masking *masking = argument;
    const Factor *without = &masking->without[group];
    double *restrict sums = without->values;

    memset(sums, 0, square_bytes(without));
    for (int other = 0; other < N_GROUPS; other++)
        for (int i = 0; other != group && i < without->rank * without->stride; i++)
            sums[i] += ((const double *)masking->within[other].values)[i];
}

void masking_prepare(Masking *masking, Side side, const Factor *other, const Factor *gram)
{
    masking->side = side;
    masking->other = other;
    masking->gram = gram;
    if (has_groups(masking)) {
        masking->runtime->parallel_for(masking->runtime, N_GROUPS, 1, sum_within, masking);
        masking->runtime->parallel_for(masking->runtime, N_GROUPS, 1, sum_without, masking);
    }
}

/* Gives one row of a block the Gram matrix of the items that it has known entries with. */
static SharedRows single_row(const Masking *masking, const ItemBlock *block, double *x, int64_t row)
{
    const SparseLines *lines = &masking->listed[masking->side];
    const int64_t *offsets = lines->offsets + block->first + row;
    const uint8_t *const *groups = masking->matrix->groups;
    PartialGram *partial = &masking->workspaces[block->worker].partial;
    Known known = {.listed = (const Entry *)lines->entries + offsets[0],
                   .count = offsets[1] - offsets[0],
                   .only_listed = masking->matrix->only_listed,
                   .groups = groups[!masking->side],
                   .group = has_groups(masking) ? groups[masking->side][block->first + row] : 0};
    int64_t start = row * partial->gram.stride;

    partial_gram_of_known(partial, masking->other,
                          has_groups(masking) ? &masking->without[known.group] : masking->gram,
                          known);
    return (SharedRows){.gram = &partial->gram,
                        .count = 1,
                        .worker = block->worker,
                        .products = (double *)block->products + start,
                        .x = x + start,
                        .scratch = block->scratch};
}

/* Copies the rows of one group from a block to a workspace, or back. Returns how many. */
static int move_group(const Masking *masking, const ItemBlock *block, int group, double *in_block,
                      const Factor *gathered, bool back)
{
    const uint8_t *groups = masking->matrix->groups[masking->side] + block->first;
    int count = 0;

    for (int row = 0; row < block->count; row++, in_block += gathered->stride) {
        if (groups[row] == group) {
            double *place = factor_row(gathered, count++);

            memcpy(back ? in_block : place, back ? place : in_block,
                   sizeof(double) * gathered->stride);
        }
    }
    return count;
}

double masking_update(const Masking *masking, const ItemBlock *block, double *x,
                      double (*update)(void *argument, const SharedRows *rows), void *argument)
{
    const Workspace *workspace = &masking->workspaces[block->worker];
    int steps = masking->listed ? block->count : N_GROUPS;
    double sum = 0;

    for (int step = 0; step < steps && !masking->runtime->cancelled(); step++) {
        if (masking->listed) {
            SharedRows row = single_row(masking, block, x, step);

            sum += update(argument, &row);
            continue;
        }

        int count = move_group(masking, block, step, block->products, &workspace->products, false);

        if (count == 0)
            continue;
        move_group(masking, block, step, x, &workspace->x, false);
        memcpy(workspace->partial.gram.values, masking->without[step].values,
               square_bytes(&workspace->partial.gram));
        sum += update(argument, &(SharedRows){.gram = &workspace->partial.gram,
                                              .count = count,
                                              .worker = block->worker,
                                              .products = workspace->products.values,
                                              .x = workspace->x.values,
                                              .scratch = block->scratch});
        move_group(masking, block, step, x, &workspace->x, true);
    }
    return sum;
}
