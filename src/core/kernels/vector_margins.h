/* Margins, and the probabilities that follow from them. Part of vector_template.h. */
#include "core/data/exponential.h"

#define LINE_VECTORS (CACHE_LINE / VECTOR_BYTES)

/* Each addition waits for the last, so several sums take turns. */
#define PARTIAL_SUMS 4
#define PREFETCH_FEATURES 64

INLINE void NAMED(add_line)(Vector *sums, REAL multiple, const Vector *line)
{
    UNROLLED
    for (int v = 0; v < LINE_VECTORS; v++)
        sums[v] = multiply_add(splat(multiple), line[v], sums[v]);
}

/*
 * The samples come in a random order, which the processor cannot foresee. So this also fetches the
 * entries of a later one, and towards its end the first weights of the next.
 */
INLINE void NAMED(add_up_margins)(const DualStep *step, const Sample *own, const Sample *next,
                                  const Sample *later, Vector *margins)
{
    const Vector *weights = step->weights;
    const Entry *entries = own->entries;
    Vector sums[PARTIAL_SUMS][LINE_VECTORS] = {0};
    int64_t e = 0, count = own->count, distance = smaller(PREFETCH_FEATURES, count);

    for (; e + PARTIAL_SUMS <= count; e += PARTIAL_SUMS) {
        const Entry *ahead = e + distance + PARTIAL_SUMS <= count ? entries + e + distance
                             : larger(0, e + distance - count) + PARTIAL_SUMS <= next->count
                                 ? next->entries + larger(0, e + distance - count)
                                 : entries + e;

        __builtin_prefetch(later->entries + smaller(e, later->count), 0, 2);
        UNROLLED
        for (int part = 0; part < PARTIAL_SUMS; part++) {
            __builtin_prefetch(weights + (int64_t)ahead[part].index * LINE_VECTORS, 0, 2);
            NAMED(add_line)
            (sums[part], (REAL)entries[e + part].value,
             weights + (int64_t)entries[e + part].index * LINE_VECTORS);
        }
        prefetch_stream(entries + e);
    }
    for (; e < count; e++)
        NAMED(add_line)
    (sums[0], (REAL)entries[e].value, weights + (int64_t)entries[e].index * LINE_VECTORS);
    NAMED(add_line)
    (sums[1], (REAL)step->intercept.value, weights + (int64_t)step->intercept.index * LINE_VECTORS);
    UNROLLED
    for (int v = 0; v < LINE_VECTORS; v++)
        margins[v] = (sums[0][v] + sums[1][v]) + (sums[2][v] + sums[3][v]);
}

static TARGET double NAMED(dual_step)(const DualStep *step)
{
    Vector *weights = step->weights, *violations = step->violations;
    double objective = 0;

    for (int64_t visit = 0, last = step->count - 1; visit <= last; visit++) {
        int64_t j = step->order[visit], later = step->order[smaller(visit + 2, last)];
        const Sample sample = step->samples[j];
        const Vector *signs = (const Vector *)step->signs + j * LINE_VECTORS;
        Vector *duals = (Vector *)step->duals + j * LINE_VECTORS;
        Vector margins[LINE_VECTORS], moves[LINE_VECTORS], parts = {0}, moved = {0};
        REAL ridge = (REAL)step->ridges[j], inverse = (REAL)(1 / (step->squares[j] + ridge));

        __builtin_prefetch(&step->samples[step->order[smaller(visit + 4, last)]]);
        __builtin_prefetch((const char *)step->signs + later * CACHE_LINE);
        __builtin_prefetch((const char *)step->duals + later * CACHE_LINE);
        NAMED(add_up_margins)
        (step, &sample, &step->samples[step->order[smaller(visit + 1, last)]],
         &step->samples[later], margins);
        if (step->margins) {
            memcpy(step->margins, margins, sizeof(margins));
            break;
        }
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
        for (const Entry *each = sample.entries; each < sample.entries + sample.count; each++)
            NAMED(add_line)
        (weights + (int64_t)each->index * LINE_VECTORS, (REAL)each->value, moves);
        NAMED(add_line)
        (weights + (int64_t)step->intercept.index * LINE_VECTORS, (REAL)step->intercept.value,
         moves);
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
