/*
 * Steps on the Kullback-Leibler divergence. Part of vector_template.h.
 *
 * The rows that an item's entries name are transposed first, so that a vector holds one component
 * of LANES entries.
 */

#define Line NAMED(Line)

/* One item's entries a, their fitted values y, each 1 / y, and a column for each component. */
typedef struct Line {
    int64_t length, pitch; /* in vectors */
    Vector *values, *fitted, *reciprocals, *columns;
} Line;

INLINE REAL NAMED(sum_of_lanes)(Vector values)
{
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++)
        values = SHUFFLE(values, values, ZIP_LOW) + SHUFFLE(values, values, ZIP_HIGH);
    return values[0];
}

INLINE Vector NAMED(larger_lanes)(Vector a, Vector b)
{
    Mask is_a = (Mask)(a > b);

    return (Vector)(((Mask)a & is_a) | ((Mask)b & ~is_a));
}

INLINE REAL NAMED(largest_lane)(Vector values)
{
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++)
        values = NAMED(larger_lanes)(SHUFFLE(values, values, ZIP_LOW),
                                     SHUFFLE(values, values, ZIP_HIGH));
    return values[0];
}

/* Lays an item out in the scratch. Entries of value 0 fill up the last vector. */
static TARGET Line NAMED(load_line)(const DivergenceStep *step)
{
    const REAL_ENTRY *entries = step->entries;
    const REAL *other = step->other->values, *rows[LANES];
    int64_t length = divide_up(step->count, LANES), stride = step->other->stride;
    Vector *room = step->scratch;

    /* An odd pitch keeps the columns from evicting each other. */
    Line line = {.length = length,
                 .pitch = length | 1,
                 .values = room,
                 .fitted = room + length,
                 .reciprocals = room + 2 * length,
                 .columns = room + 3 * length};

    for (int64_t v = 0; v < length; v++) {
        for (int lane = 0; lane < LANES; lane++) {
            int64_t e = v * LANES + lane;

            rows[lane] = other + entries[smaller(e, step->count - 1)].index * stride;
            ((REAL *)line.values)[e] = e < step->count ? entries[e].value : 0;
        }
        for (int c = 0; c < step->other->rank; c += LANES) {
            Vector square[LANES];

            UNROLLED
            for (int i = 0; i < LANES; i++)
                square[i] = *(const Vector *)(rows[i] + c);
            NAMED(transpose)(square);
            UNROLLED
            for (int i = 0; i < LANES; i++)
                line.columns[(c + i) * line.pitch + v] = square[i];
        }
    }
    return line;
}

/* Works out each y afresh from x. */
static TARGET void NAMED(fit_line)(const Line *line, const REAL *x, int rank)
{
    for (int64_t v = 0; v < line->length; v++) {
        Vector y = splat(LEAST_FITTED(REAL));

        for (int c = 0; c < rank; c++)
            y = multiply_add(splat(x[c]), line->columns[c * line->pitch + v], y);
        line->fitted[v] = y;
        line->reciprocals[v] = 1 / y;
    }
}

INLINE REAL NAMED(pull_on)(const Line *line, const Vector *column)
{
    Vector pull = {0};

    for (int64_t v = 0; v < line->length; v++)
        pull = multiply_add(line->values[v] * line->reciprocals[v], column[v], pull);
    return NAMED(sum_of_lanes)(pull);
}

/* Returns one component's next value, and brings each y up to date with it. */
INLINE REAL NAMED(move_coordinate)(const Line *line, const Vector *column, double total, REAL x)
{
    Vector pulls = {0}, bends = {0}, largest = {0};

    /* Most values are zero and stay so, which is cheap to see. */
    if (x == 0 && NAMED(pull_on)(line, column) <= total)
        return 0;
    for (int64_t v = 0; v < line->length; v++) {
        Vector u = column[v] * line->reciprocals[v], pull = line->values[v] * u;

        pulls += pull;
        bends = multiply_add(pull, u, bends);
        largest = NAMED(larger_lanes)(u, largest);
    }

    double pull = NAMED(sum_of_lanes)(pulls), bend = NAMED(sum_of_lanes)(bends);
    REAL moved =
        bend > 0
            ? (REAL)(x + divergence_move(total, pull, bend / pull, NAMED(largest_lane)(largest)))
            : 0;

    moved = moved > 0 ? moved : 0;
    for (int64_t v = 0; v < line->length; v++) {
        /* The subtraction can cancel to nothing, or below. */
        Vector y = NAMED(larger_lanes)(multiply_add(splat(moved - x), column[v], line->fitted[v]),
                                       splat(LEAST_FITTED(REAL)));

        line->fitted[v] = y;
        line->reciprocals[v] = 1 / y;
    }
    return moved;
}

static TARGET double NAMED(measure_line)(const DivergenceStep *step, const Line *line)
{
    const REAL *values = (const REAL *)line->values, *reciprocals = (const REAL *)line->reciprocals;
    double divergence = 0;

    NAMED(fit_line)(line, step->x, step->other->rank);
    for (int c = 0; c < step->other->rank; c++)
        divergence += step->totals[c] * ((const REAL *)step->x)[c];
    for (int64_t e = 0; e < step->count; e++) {
        REAL ratio = values[e] * reciprocals[e];

        if (ratio > 0)
            divergence +=
                values[e] * ((REAL_BYTES == 4 ? logf((float)ratio) : log((double)ratio)) - 1.0);
    }
    return divergence;
}

static TARGET double NAMED(lower_divergence)(const DivergenceStep *step)
{
    const Line line = NAMED(load_line)(step);
    REAL *x = step->x;
    int rank = step->other->rank;

    for (int s = 0; s < larger(1, step->sweeps); s++) {
        NAMED(fit_line)(&line, x, rank);
        for (int c = 0; c < rank; c++) {
            const Vector *column = line.columns + c * line.pitch;

            if (step->totals[c] > 0)
                x[c] = step->sweeps > 0
                           ? NAMED(move_coordinate)(&line, column, step->totals[c], x[c])
                           : (REAL)(x[c] * (NAMED(pull_on)(&line, column) / step->totals[c]));
        }
    }
    return step->measure ? NAMED(measure_line)(step, &line) : 0;
}
