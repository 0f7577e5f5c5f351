/* Every vector kernel that this processor can run, against the plain one. */
#include "core/data/exponential.h"
#include "core/linalg/gram.h"
#include "core/linalg/operand.h"
#include "harness.h"

/* Around each vector width, panel and tile. */
static const int ranks[] = {1, 2, 5, 6, 7, 16, 17, 33, 49, 70, 130, 150};
static const int row_counts[] = {1, 5, 13, 32, 71};

#define DEPTH 57

typedef struct Trial {
    Runtime *runtime;
    const Kernels *kernels[2]; /* the plain ones, then those under test */
    Precision precision;
    int rank, rows;
    Factor out[2];
} Trial;

static Factor draw_in_precision(const Trial *trial, int32_t count, int rank, double low)
{
    Factor factor = draw_factor(trial->runtime, count, rank, low, 0.2);

    factor_convert(trial->runtime, &factor, trial->precision);
    return factor;
}

/* The largest difference, relative where values pass 1, in the padding too unless a triangle. */
static double difference(const Factor out[2], bool upper_triangle)
{
    double largest = 1, worst = 0;

    for (int32_t r = 0; r < (upper_triangle ? out->rank : out->count); r++) {
        for (int c = upper_triangle ? r : 0; c < (upper_triangle ? out->rank : out->stride); c++) {
            double gap = fabs(factor_get(&out[0], r, c) - factor_get(&out[1], r, c));

            largest = fmax(largest, fabs(factor_get(&out[0], r, c)));
            worst = isnan(gap) ? INFINITY : fmax(worst, gap);
        }
    }
    return worst / largest;
}

static double try_product(const Trial *trial, bool is_narrow)
{
    Factor right = draw_in_precision(trial, DEPTH, trial->rank, -1), rounded[2], narrow[2];
    int64_t *offsets = ALLOCATE(trial->runtime, int64_t, trial->rows + 1);

    for (int r = 0; r < trial->rows; r++)
        offsets[r + 1] = offsets[r] + (r + 3) * 7 % 20;

    SparseLines lines = {offsets, ALLOCATE(trial->runtime, Entry, offsets[trial->rows])};

    for (int64_t e = 0; e < offsets[trial->rows]; e++)
        lines_set_entry(lines, trial->precision, e,
                        (Entry){(int32_t)draw(0, DEPTH - 0.5), draw(-1, 1)});
    for (int k = 0; k < 2; k++) {
        rounded[k] = factor_copy(trial->runtime, &right);
        narrow[k] = factor_create(trial->runtime, DEPTH, narrow_stride(right.stride), SINGLE);
        if (is_narrow)
            trial->kernels[k]->narrow(&right, 0, DEPTH, rounded[k].values, &narrow[k]);
        /* The plain product of the rounded values shows that the narrow rows hold them. */
        trial->kernels[k]->sparse_product(
            &(SparseProduct){offsets, lines.entries, trial->rows,
                             is_narrow && k == 1 ? narrow[k].values : rounded[k].values,
                             trial->out[k].values, right.stride, is_narrow && k == 1});
    }
    return factors_identical(&narrow[0], &narrow[1]) &&
                   difference((Factor[]){right, rounded[1]}, false) <= 0x1p-9
               ? difference(trial->out, false)
               : INFINITY;
}

static double try_sparse_product(const Trial *trial)
{
    return try_product(trial, false);
}

static double try_narrow_product(const Trial *trial)
{
    return try_product(trial, true);
}

static double try_scatter(const Trial *trial)
{
    Factor row = draw_in_precision(trial, 1, trial->rank, -1);
    Entry entries[DEPTH];

    for (int e = 0; e < DEPTH; e++)
        entries[e] = (Entry){e * 7 % trial->rows, draw(-1, 1)};
    factor_assign(trial->runtime, &trial->out[0], &trial->out[1]);
    for (int k = 0; k < 2; k++)
        trial->kernels[k]->scatter(&(Scatter){entries, DEPTH, 3, row.values, &trial->out[k]});
    return difference(trial->out, false);
}

static double try_dense_product(const Trial *trial)
{
    Factor left = draw_in_precision(trial, trial->rows, DEPTH, -1);
    Factor right = draw_in_precision(trial, DEPTH, trial->rank, -1);
    const void **rows = ALLOCATE(trial->runtime, const void *, trial->rows);

    for (int r = 0; r < trial->rows; r++)
        rows[r] = factor_row(&left, r);
    for (int k = 0; k < 2; k++)
        trial->kernels[k]->dense_product(&(DenseProduct){rows, trial->rows, DEPTH, right.values,
                                                         trial->out[k].values, right.stride,
                                                         right.stride});

    double gap = difference(trial->out, false);

    /* Each row alone must give the same bits. */
    for (int r = 0; r < trial->rows; r++)
        trial->kernels[1]->dense_product(&(DenseProduct){&rows[r], 1, DEPTH, right.values,
                                                         factor_row(&trial->out[0], r),
                                                         right.stride, right.stride});
    return factors_identical(&trial->out[0], &trial->out[1]) ? gap : INFINITY;
}

/* With left transposed, and on top of what out holds. */
static double try_added_product(const Trial *trial)
{
    Factor left = draw_in_precision(trial, DEPTH, trial->rows, -1);
    Factor right = draw_in_precision(trial, DEPTH, trial->rank, -1);
    Factor held = draw_in_precision(trial, trial->rows, trial->rank, -1);
    const void **rows = ALLOCATE(trial->runtime, const void *, trial->rows);

    for (int r = 0; r < trial->rows; r++)
        rows[r] = (char *)left.values + r * real_size(trial->precision);
    for (int k = 0; k < 2; k++) {
        factor_assign(trial->runtime, &trial->out[k], &held);
        trial->kernels[k]->dense_product(&(DenseProduct){rows, trial->rows, DEPTH, right.values,
                                                         trial->out[k].values, right.stride,
                                                         right.stride, left.stride - 1, true});
    }
    return difference(trial->out, false);
}

static double try_gram(const Trial *trial)
{
    Factor x = draw_in_precision(trial, trial->rows + 3, trial->rank, -1), out[2];

    for (int k = 0; k < 2; k++) {
        out[k] = factor_create(trial->runtime, trial->rank, trial->rank, trial->precision);
        trial->kernels[k]->gram(&x, 3, trial->rows, out[k].values);
    }
    return difference(out, true);
}

static double try_sweep(const Trial *trial)
{
    Factor other = draw_factor(trial->runtime, 3 * trial->rank + 5, trial->rank, -1, 0);
    Factor exact = gram_of(trial->runtime, &other);
    Factor gram = factor_create_square(trial->runtime, trial->rank, trial->precision);
    Factor reciprocals = factor_create(trial->runtime, 1, trial->rank, trial->precision);
    Factor products = draw_in_precision(trial, trial->rows, trial->rank, 0);
    Factor start = draw_in_precision(trial, trial->rows, trial->rank, 0);
    Factor scratch =
        factor_create(trial->runtime, SWEEP_SCRATCH_ROWS, trial->rank, trial->precision);
    double captured[2];

    factor_assign(trial->runtime, &gram, &exact);
    for (int c = 0; c < trial->rank; c++)
        factor_set(&reciprocals, 0, c, c == 3 ? 0 : 1 / factor_get(&gram, c, c));
    for (int k = 0; k < 2; k++)
        captured[k] = trial->kernels[k]->sweep(&(Sweep){
            .gram = &gram,
            .reciprocals = reciprocals.values,
            .products = products.values,
            .start = start.values,
            .out = trial->out[k].values,
            .rows = trial->rows,
            .sweeps = 3,
            .measure = true,
            .scratch = scratch.values,
        });
    return difference(trial->out, false) +
           fabs(captured[0] - captured[1]) / (fabs(captured[0]) + 1);
}

static double try_extrapolate(const Trial *trial)
{
    Factor fresh = draw_in_precision(trial, trial->rows, trial->rank, 0);
    Factor old = draw_in_precision(trial, trial->rows, trial->rank, 0);

    for (int k = 0; k < 2; k++)
        trial->kernels[k]->extrapolate((int64_t)trial->rows * old.stride, 0.7, fresh.values,
                                       old.values, trial->out[k].values);
    return difference(trial->out, false);
}

/* The rows stand for an item's entries here. */
static double try_divergence(const Trial *trial, int sweeps)
{
    Factor other = draw_in_precision(trial, DEPTH, trial->rank, 0);
    Factor start = draw_in_precision(trial, 1, trial->rank, 0.1), x[2];
    Factor scratch = draw_in_precision(trial, divergence_scratch_rows(trial->rows), trial->rank, 0);
    Entry *wide = ALLOCATE(trial->runtime, Entry, trial->rows);
    SingleEntry *narrow = ALLOCATE(trial->runtime, SingleEntry, trial->rows);
    double totals[MAX_RANK], divergences[2];

    /* So that every entry has something to fit it. */
    factor_set(&start, 0, 0, 0.5);
    for (int i = 0; i < DEPTH; i++)
        factor_set(&other, i, 0, draw(0.1, 1));
    for (int e = 0; e < trial->rows; e++) {
        wide[e] = (Entry){e % DEPTH, draw(1, 3) * trial->rank};
        narrow[e] = (SingleEntry){wide[e].index, (float)wide[e].value};
    }
    factor_sums(trial->runtime, &other, NULL, totals);
    for (int k = 0; k < 2; k++) {
        x[k] = factor_copy(trial->runtime, &start);
        divergences[k] = trial->kernels[k]->lower_divergence(
            &(DivergenceStep){trial->precision == SINGLE ? (void *)narrow : wide, trial->rows,
                              &other, totals, x[k].values, sweeps, true, scratch.values});
    }
    return fmax(difference(x, false), fabs(divergences[1] / divergences[0] - 1));
}

static double try_coordinate_divergence(const Trial *trial)
{
    return try_divergence(trial, 2);
}

static double try_multiplicative_divergence(const Trial *trial)
{
    return try_divergence(trial, 0);
}

/* The rows are samples, and the rank only varies how many entries they have. */
static double try_dual_step(const Trial *trial)
{
    Runtime *runtime = trial->runtime;
    int line = padded_rank(1, trial->precision), length = trial->rank % DEPTH;
    Factor signs = draw_in_precision(trial, trial->rows, line - 1, -1);
    Factor start = draw_in_precision(trial, trial->rows, line - 1, 0), weights[2], duals[2],
           violations[2];
    Sample *samples = ALLOCATE(runtime, Sample, trial->rows);
    Factor margins[2];
    double *squares = ALLOCATE(runtime, double, trial->rows),
           *ridges = ALLOCATE(runtime, double, trial->rows);
    int32_t *order = ALLOCATE(runtime, int32_t, trial->rows);
    double objectives[2];

    for (int j = 0; j < trial->rows; j++) {
        for (int c = 0; c < signs.rank; c++)
            factor_set(&signs, j, c, factor_get(&signs, j, c) > 0 ? 1 : -1);
        samples[j] = (Sample){ALLOCATE(runtime, Entry, length), .count = length};
        squares[j] = 0.25;
        for (int e = 0; e < length; e++) {
            Entry entry = samples[j].entries[e] = (Entry){(j + e) % DEPTH, draw(-1, 1)};

            squares[j] += entry.value * entry.value;
        }

        ridges[j] = draw(0.1, 2);
        order[j] = trial->rows - 1 - j;
    }
    for (int k = 0; k < 2; k++) {
        weights[k] = factor_create(runtime, DEPTH + 1, line, trial->precision);
        duals[k] = factor_copy(runtime, &start);
        violations[k] = factor_create(runtime, 1, line, trial->precision);
        margins[k] = factor_create(runtime, 1, line, trial->precision);

        DualStep step = {.samples = samples,
                         .intercept = {DEPTH, 0.5},
                         .order = order,
                         .count = trial->rows,
                         .squares = squares,
                         .ridges = ridges,
                         .signs = signs.values,
                         .duals = duals[k].values,
                         .weights = weights[k].values,
                         .violations = violations[k].values};

        objectives[k] = trial->kernels[k]->dual_step(&step);
        step.count = 1;
        step.margins = margins[k].values;
        (void)trial->kernels[k]->dual_step(&step);
    }
    return fmax(fmax(fmax(difference(weights, false), difference(margins, false)),
                     difference(duals, false)),
                fmax(difference(violations, false), fabs(objectives[1] / objectives[0] - 1)));
}

static void compare_with_library(void)
{
    double worst = 0;

    for (int i = 0; i < 20000; i++) {
        double x = i % 2 ? draw(-690, 0) : draw(-1, 0),
               y = i % 2 ? exp(draw(-700, 700)) : draw(0.5, 2);

        worst =
            fmax(worst, fmax(fabs(exponential(x) / exp(x) - 1), fabs(logarithm(y) / log(y) - 1)));
    }
    check(worst < 1e-15 && exponential(0) == 1 && exponential(-INFINITY) == 0 && logarithm(1) == 0,
          "exponential and logarithm are off by %.1e", worst);
}

static void compare(const Kernels *set, Precision precision, const char *name,
                    double (*try_kernel)(const Trial *))
{
    double worst = 0;

    for (size_t k = 0; k < sizeof(ranks) / sizeof(*ranks); k++) {
        for (size_t r = 0; r < sizeof(row_counts) / sizeof(*row_counts); r++) {
            TestHost host;
            Trial trial = {host_begin(&host, 1),
                           {&plain_kernels[precision], &set[precision]},
                           precision,
                           ranks[k],
                           row_counts[r]};

            for (int i = 0; i < 2; i++)
                trial.out[i] = draw_in_precision(&trial, trial.rows, trial.rank, 0);

            double gap = try_kernel(&trial);

            worst = isnan(gap) ? INFINITY : fmax(worst, gap);
            host_end(&host);
        }
    }
    check(worst < (precision == SINGLE ? 1e-4 : 1e-12), "%s %s in %s precision is off by %.1e",
          set->name, name, precision == SINGLE ? "single" : "double", worst);
}

int main(void)
{
    const Kernels *sets[MAX_KERNEL_SETS];
    int n_sets = kernels_supported(sets);
    volatile double tiny = 1e-300;

    for (int s = 0; s < n_sets; s++) {
        for (Precision precision = SINGLE; precision <= DOUBLE; precision++) {
            compare(sets[s], precision, "sparse_product", try_sparse_product);
            compare(sets[s], precision, "scatter", try_scatter);
            compare(sets[s], precision, "dense_product", try_dense_product);
            compare(sets[s], precision, "added dense_product", try_added_product);
            compare(sets[s], precision, "gram", try_gram);
            compare(sets[s], precision, "sweep", try_sweep);
            compare(sets[s], precision, "extrapolate", try_extrapolate);
            compare(sets[s], precision, "lower_divergence", try_coordinate_divergence);
            compare(sets[s], precision, "multiplicative lower_divergence",
                    try_multiplicative_divergence);
            compare(sets[s], precision, "dual_step", try_dual_step);
        }
        compare(sets[s], SINGLE, "narrow sparse_product", try_narrow_product);
    }
    compare_with_library();
    denormals_restore(denormals_flush());
    check(tiny * 1e-10 > 0, "denormals work again once the mode is restored");
    return checks_done();
}
