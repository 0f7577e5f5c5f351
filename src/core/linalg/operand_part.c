/* Copies some features and samples of a sparse operand. The declarations are in operand.h. */
#include "core/linalg/operand.h"

typedef struct Selecting {
    const Operand *whole, *part;
    Side side;
    const Selection *selections; /* by Side */
    double *squares;             /* by item of the side */
} Selecting;

static int64_t line_grain(const Operand *operand, Side side)
{
    return grain_for(4 * (operand->n_stored / operand->count[side] + 1));
}

static void add_squares(void *argument, int64_t first, int64_t end, int worker)
{
    const Selecting *self = argument;
    const SparseLines lines = self->whole->lines[self->side];
    const SingleEntry *entries = lines.entries;

    for (int64_t i = first; i < end; i++) {
        double sum = 0;

        for (int64_t e = lines.offsets[i]; e < lines.offsets[i + 1]; e++) {
            prefetch_stream(entries + e);
            sum += entries[e].value * entries[e].value;
        }
        self->squares[i] = sum;
    }
}

double *operand_squares(Runtime *runtime, const Operand *operand, Side side)
{
    Selecting self = {operand, .side = side,
                      .squares = ALLOCATE(runtime, double, operand->count[side])};

    runtime->parallel_for(runtime, operand->count[side], line_grain(operand, side), add_squares,
                          &self);
    return self.squares;
}

/* Leaves each line's length where its end will be. */
static void count_entries(void *argument, int64_t first, int64_t end, int worker)
{
    const Selecting *self = argument;
    const SparseLines lines = self->whole->lines[self->side];
    const SingleEntry *entries = lines.entries;
    const int32_t *own = self->selections[self->side].numbers,
                  *others = self->selections[!self->side].numbers;

    for (int64_t i = first; i < end; i++) {
        int64_t count = 0;

        if (own[i] < 0)
            continue;
        for (int64_t e = lines.offsets[i]; e < lines.offsets[i + 1]; e++) {
            prefetch_stream(entries + e);
            count += others[entries[e].index] >= 0;
        }
        self->part->lines[self->side].offsets[own[i] + 1] = count;
    }
}

static void copy_entries(void *argument, int64_t first, int64_t end, int worker)
{
    const Selecting *self = argument;
    const SparseLines lines = self->whole->lines[self->side], copy = self->part->lines[self->side];
    const int32_t *own = self->selections[self->side].numbers,
                  *others = self->selections[!self->side].numbers;

    for (int64_t i = first; i < end; i++) {
        if (own[i] < 0)
            continue;

        const SingleEntry *in = (const SingleEntry *)lines.entries + lines.offsets[i];
        SingleEntry *out = (SingleEntry *)copy.entries + copy.offsets[own[i]],
                    *full = (SingleEntry *)copy.entries + copy.offsets[own[i] + 1];

        /* A branch would often be wrong, so the next entry overwrites one that is left out. */
        for (; out < full; in++) {
            prefetch_stream(in);
            *out = (SingleEntry){others[in->index], in->value};
            out += others[in->index] >= 0;
        }
    }
}

Operand operand_select(Runtime *runtime, const Operand *whole, const Selection selections[2])
{
    Operand part = {SINGLE, .unit = whole->unit, .mean = whole->mean};

    for (Side side = FEATURES; side <= SAMPLES; side++) {
        Selecting self = {whole, &part, side, selections};
        int32_t count = part.count[side] = selections[side].count;
        int64_t *offsets = part.lines[side].offsets = ALLOCATE(runtime, int64_t, count + 1);

        runtime->parallel_for(runtime, whole->count[side], line_grain(whole, side), count_entries,
                              &self);
        for (int32_t i = 0; i < count; i++)
            offsets[i + 1] += offsets[i];
        part.n_stored = offsets[count];
        part.lines[side].entries = ALLOCATE(runtime, SingleEntry, part.n_stored);
        runtime->parallel_for(runtime, whole->count[side], line_grain(whole, side), copy_entries,
                              &self);
    }

    double *squares = operand_squares(runtime, &part, FEATURES);

    for (int32_t i = 0; i < part.count[FEATURES]; i++)
        part.squared_norm += squares[i];
    RELEASE(runtime, squares);
    return part;
}
