/* Margins, and the probabilities that follow from them. Part of vector_template.h. */
#include "core/data/exponential.h"

#define LINE_VECTORS (CACHE_LINE / VECTOR_BYTES)

/* Each addition waits for the last, so several sums take turns. */
#define PARTIAL_SUMS 4
#define PREFETCH_FEATURES 32

INLINE void NAMED(add_up_margins)(const REAL_ENTRY *entries, int64_t count, const Vector *weights,
                                  Vector *margins)
{
    Vector sums[PARTIAL_SUMS][LINE_VECTORS] = {0};
    int64_t e = 0;

    for (; e + PARTIAL_SUMS <= count; e += PARTIAL_SUMS) {
        UNROLLED
        for (int part = 0; part < PARTIAL_SUMS; part++) {
            const Vector *row = weights + (int64_t)entries[e + part].index * LINE_VECTORS;
            int32_t ahead = entries[smaller(e + part + PREFETCH_FEATURES, count - 1)].index;

            __builtin_prefetch(weights + (int64_t)ahead * LINE_VECTORS);
            UNROLLED
            for (int v = 0; v < LINE_VECTORS; v++)
                sums[part][v] = multiply_add(splat(entries[e + part].value), row[v], sums[part][v]);
        }
    }
    UNROLLED
    for (int v = 0; v < LINE_VECTORS; v++) {
        margins[v] = (sums[0][v] + sums[1][v]) + (sums[2][v] + sums[3][v]);
        for (int64_t rest = e; rest < count; rest++)
            margins[v] =
                multiply_add(splat(entries[rest].value),
                             weights[(int64_t)entries[rest].index * LINE_VECTORS + v], margins[v]);
    }
}

/* The samples come in a random order, which the processor cannot foresee. */
INLINE void NAMED(prefetch_sample)(const DualStep *step, int64_t j)
{
    const char *entries = (const char *)((const REAL_ENTRY *)step->entries + step->offsets[j]);

    __builtin_prefetch((const char *)step->signs + j * CACHE_LINE);
    __builtin_prefetch((const char *)step->duals + j * CACHE_LINE);
    UNROLLED
    for (int64_t line = 0; line < 8; line++)
        __builtin_prefetch(entries + line * CACHE_LINE);
}

static TARGET double NAMED(dual_step)(const DualStep *step)
{
    Vector *weights = step->weights, *violations = step->violations;
    double objective = 0;

    for (int64_t visit = 0; visit < step->count; visit++) {
        int64_t j = step->order[visit], count = step->offsets[j + 1] - step->offsets[j];
        const REAL_ENTRY *entries = (const REAL_ENTRY *)step->entries + step->offsets[j];
        const Vector *signs = (const Vector *)step->signs + j * LINE_VECTORS;
        Vector *duals = (Vector *)step->duals + j * LINE_VECTORS;
        Vector margins[LINE_VECTORS], moves[LINE_VECTORS], parts = {0}, moved = {0};
        REAL ridge = (REAL)step->ridges[j], inverse = (REAL)(1 / (step->squares[j] + ridge));

        NAMED(prefetch_sample)(step, step->order[smaller(visit + 2, step->count - 1)]);
        NAMED(add_up_margins)(entries, count, weights, margins);
        UNROLLED
        for (int v = 0; v < LINE_VECTORS; v++) {
            Vector agreement = signs[v] * margins[v], slack = signs[v] * signs[v] - agreement;
            Vector gradient = ridge * duals[v] - slack;
            Vector next = positive_part(duals[v] - gradient * inverse);
            Vector violation =
                NAMED(larger_lanes)(-gradient, (Vector)((Mask)gradient & (Mask)(duals[v] > 0)));

            parts += positive_part(slack) * slack * (1 / ridge) + duals[v] * agreement;
            violations[v] = NAMED(larger_lanes)(violations[v], violation);
            moves[v] = (next - duals[v]) * signs[v];
            moved += moves[v] * moves[v];
            duals[v] = next;
        }
        objective += NAMED(sum_of_lanes)(parts) / 2;
        if (NAMED(sum_of_lanes)(moved) == 0)
            continue;
        for (int64_t e = 0; e < count; e++) {
            Vector *row = weights + (int64_t)entries[e].index * LINE_VECTORS;
            Vector value = splat(entries[e].value);

            UNROLLED
            for (int v = 0; v < LINE_VECTORS; v++)
                row[v] = multiply_add(value, moves[v], row[v]);
        }
    }
    return objective;
}

static TARGET void NAMED(exponentials)(int64_t count, void *values)
{
    for (int64_t i = 0; i < count; i++)
        ((REAL *)values)[i] = (REAL)exponential((double)((REAL *)values)[i]);
}

static TARGET void NAMED(logarithms)(int64_t count, void *values)
{
    for (int64_t i = 0; i < count; i++)
        ((REAL *)values)[i] = (REAL)logarithm((double)((REAL *)values)[i]);
}
