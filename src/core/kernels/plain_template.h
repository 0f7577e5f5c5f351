/* The kernels as the obvious loops: what the vector versions must equal. */

static REAL NAMED(right_value)(const SparseProduct *product, int64_t row, int c)
{
    if (!product->is_narrow)
        return ((const REAL *)product->right)[row * product->stride + c];

    uint32_t word =
        ((const uint32_t *)product->right)[row * narrow_stride(product->stride) + NARROW_WORD(c)];

    return (FloatBits){IS_LOWER_HALF(c) ? word << 16 : word & UPPER_HALF}.value;
}

static void NAMED(narrow)(const Factor *x, int64_t first, int rows, void *rounded,
                          const Factor *narrow)
{
    for (int64_t r = 0; r < rows; r++) {
        uint32_t *words = factor_row(narrow, first + r);

        for (int c = 0; c < x->stride; c++) {
            uint32_t bits =
                ((FloatBits){.value = (float)factor_get(x, first + r, c)}.bits + 0x8000) &
                UPPER_HALF;

            ((REAL *)rounded)[r * x->stride + c] = (FloatBits){bits}.value;
            words[NARROW_WORD(c)] = IS_LOWER_HALF(c) ? words[NARROW_WORD(c)] | bits >> 16 : bits;
        }
    }
}

static void NAMED(sparse_product)(const SparseProduct *product)
{
    const REAL_ENTRY *entries = product->entries;
    REAL *out = product->out;
    int64_t stride = product->stride;

    for (int r = 0; r < product->rows; r++) {
        for (int c = 0; c < stride; c++) {
            REAL sum = 0;

            for (int64_t e = product->offsets[r]; e < product->offsets[r + 1]; e++)
                sum += entries[e].value * NAMED(right_value)(product, entries[e].index, c);
            out[r * stride + c] = sum;
        }
    }
}

static void NAMED(scatter)(const Scatter *scatter)
{
    for (const Entry *each = scatter->entries; each < scatter->entries + scatter->count; each++)
        for (int c = 0; c < scatter->out->stride; c++)
            ((REAL *)factor_row(scatter->out, each->index))[c] +=
                (REAL)(each->value / scatter->divisor) * ((const REAL *)scatter->row)[c];
}

static void NAMED(dense_product)(const DenseProduct *product)
{
    const REAL *right = product->right;
    REAL *out = product->out;
    int64_t stride = product->stride;

    for (int r = 0; r < product->rows; r++) {
        const REAL *left = product->left[r];

        for (int c = 0; c < product->width; c++) {
            REAL sum = product->adds ? out[r * stride + c] : 0;

            for (int64_t i = 0; i < product->depth; i++)
                sum += left[i * (product->gap + 1)] * right[i * stride + c];
            out[r * stride + c] = sum;
        }
    }
}

static void NAMED(gram)(const Factor *x, int64_t first, int rows, void *out)
{
    const REAL *values = factor_row(x, first);
    int64_t stride = x->stride;

    for (int c = 0; c < x->rank; c++) {
        for (int d = c; d < x->rank; d++) {
            REAL sum = 0;

            for (int r = 0; r < rows; r++)
                sum += values[r * stride + c] * values[r * stride + d];
            ((REAL *)out)[c * stride + d] = sum;
        }
    }
}

/* Returns b − Gx at one component. */
static REAL NAMED(descent)(const Factor *gram, int component, const REAL *b, const REAL *x)
{
    const REAL *row = factor_row(gram, component);
    REAL descent = b[component];

    for (int d = 0; d < gram->rank; d++)
        descent -= row[d] * x[d];
    return descent;
}

static double NAMED(sweep)(const Sweep *sweep)
{
    const REAL *reciprocals = sweep->reciprocals;
    int64_t stride = sweep->gram->stride;
    double captured = 0;

    for (int r = 0; r < sweep->rows; r++) {
        const REAL *b = (const REAL *)sweep->products + r * stride;
        REAL *x = (REAL *)sweep->out + r * stride;

        for (int c = 0; c < stride; c++)
            x[c] = ((const REAL *)sweep->start)[r * stride + c];
        for (int s = 0; s < sweep->sweeps; s++) {
            for (int c = 0; c < sweep->gram->rank; c++) {
                REAL moved = x[c] + NAMED(descent)(sweep->gram, c, b, x) * reciprocals[c];

                x[c] = moved > 0 ? moved : 0;
            }
        }
        for (int c = 0; sweep->measure && c < sweep->gram->rank; c++)
            captured += x[c] * (b[c] + NAMED(descent)(sweep->gram, c, b, x));
    }
    return captured;
}

static void NAMED(extrapolate)(int64_t count, double momentum, const void *fresh, const void *old,
                               void *out)
{
    for (int64_t i = 0; i < count; i++) {
        REAL now = ((const REAL *)fresh)[i];
        REAL pushed = now + (REAL)momentum * (now - ((const REAL *)old)[i]);

        ((REAL *)out)[i] = pushed > 0 ? pushed : 0;
    }
}

static REAL NAMED(fitted)(const DivergenceStep *step, int64_t e)
{
    const REAL *row = factor_row(step->other, ((const REAL_ENTRY *)step->entries)[e].index);
    REAL y = LEAST_FITTED(REAL);

    for (int c = 0; c < step->other->rank; c++)
        y += row[c] * ((const REAL *)step->x)[c];
    return y;
}

/* Returns where one step on the divergence takes component c. */
static REAL NAMED(next_value)(const DivergenceStep *step, int c)
{
    const REAL_ENTRY *entries = step->entries;
    double x = ((const REAL *)step->x)[c], pull = 0, bend = 0, largest = 0;

    for (int64_t e = 0; e < step->count; e++) {
        double u = factor_get(step->other, entries[e].index, c) / NAMED(fitted)(step, e);

        pull += entries[e].value * u;
        bend += entries[e].value * u * u;
        largest = fmax(largest, u);
    }
    if (step->totals[c] == 0)
        return (REAL)x;
    if (step->sweeps == 0 || pull == 0)
        return (REAL)(x * pull / step->totals[c]);
    return (REAL)fmax(0, x + divergence_move(step->totals[c], pull, bend / pull, largest));
}

static double NAMED(lower_divergence)(const DivergenceStep *step)
{
    const REAL_ENTRY *entries = step->entries;
    REAL *x = step->x, *next = step->sweeps > 0 ? x : step->scratch;
    double divergence = 0;

    for (int s = 0; s < larger(1, step->sweeps); s++)
        for (int c = 0; c < step->other->rank; c++)
            next[c] = NAMED(next_value)(step, c);
    for (int c = 0; c < step->other->rank; c++) {
        x[c] = next[c];
        divergence += step->totals[c] * x[c];
    }
    for (int64_t e = 0; e < step->count; e++)
        if (entries[e].value > 0)
            divergence +=
                entries[e].value * (log((double)entries[e].value / NAMED(fitted)(step, e)) - 1);
    return step->measure ? divergence : 0;
}

static Entry NAMED(dual_entry)(const DualStep *step, int32_t j, int32_t e)
{
    return e < step->samples[j].count ? step->samples[j].entries[e] : step->intercept;
}

static double NAMED(dual_step)(const DualStep *step)
{
    const int line = CACHE_LINE / REAL_BYTES;
    REAL *weights = step->weights, *violations = step->violations;
    double objective = 0;

    for (const int32_t *j = step->order; j < step->order + step->count; j++) {
        for (int c = 0; c < line; c++) {
            REAL sign = ((const REAL *)step->signs)[*j * line + c], margin = 0;
            REAL *dual = &((REAL *)step->duals)[*j * line + c];

            for (int32_t e = 0; e <= step->samples[*j].count; e++)
                margin += (REAL)NAMED(dual_entry)(step, *j, e).value *
                          weights[NAMED(dual_entry)(step, *j, e).index * line + c];
            if (step->margins) {
                ((REAL *)step->margins)[c] = margin;
                continue;
            }

            double slack = sign * sign - sign * margin, gradient = step->ridges[*j] * *dual - slack;
            double next = fmax(0, *dual - gradient / (step->squares[*j] + step->ridges[*j]));

            objective += (pow(fmax(0, slack), 2) / step->ridges[*j] + *dual * sign * margin) / 2;
            violations[c] =
                (REAL)fmax(violations[c], *dual > 0 ? fabs((double)gradient) : -gradient);
            for (int32_t e = 0; e <= step->samples[*j].count; e++)
                weights[NAMED(dual_entry)(step, *j, e).index * line + c] +=
                    (REAL)(next - *dual) * sign * (REAL)NAMED(dual_entry)(step, *j, e).value;
            *dual = (REAL)next;
        }
    }
    return objective;
}

static void NAMED(exponentials)(int64_t count, void *values)
{
    for (int64_t i = 0; i < count; i++)
        ((REAL *)values)[i] = (REAL)exp((double)((REAL *)values)[i]);
}

static void NAMED(logarithms)(int64_t count, void *values)
{
    for (int64_t i = 0; i < count; i++)
        ((REAL *)values)[i] = (REAL)log((double)((REAL *)values)[i]);
}
