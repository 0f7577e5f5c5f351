/* Products with a factor, summed in registers. Part of vector_template.h. */

#define PANEL_VECTORS 8
#define TILE_ROWS 6

/* Prefetches go far ahead into the L2 cache, which can await more lines than the L1 cache. */
#define PREFETCH_ENTRIES 96

/* Computes as many columns of a sparse product as the registers can hold. */
INLINE void NAMED(sparse_panel)(const SparseProduct *product, int column, int vectors)
{
    const REAL_ENTRY *entries = product->entries;
    const REAL *right = (const REAL *)product->right + column;
    int64_t stride = product->stride;
    int64_t last = product->offsets[product->rows] - 1;

    for (int r = 0; r < product->rows; r++) {
        Vector *out = (Vector *)((REAL *)product->out + r * stride + column);
        Vector sums[PANEL_VECTORS] = {0};

        for (int64_t e = product->offsets[r], end = product->offsets[r + 1]; e < end; e++) {
            const Vector *row = (const Vector *)(right + entries[e].index * stride);
            const REAL *ahead = right + entries[smaller(e + PREFETCH_ENTRIES, last)].index * stride;
            Vector value = splat(entries[e].value);

            UNROLLED
            for (int v = 0; v < vectors; v++) {
                if (v * VECTOR_BYTES % CACHE_LINE == 0)
                    __builtin_prefetch((const Vector *)ahead + v, 0, 2);
                sums[v] = multiply_add(value, row[v], sums[v]);
            }
        }
        UNROLLED
        for (int v = 0; v < vectors; v++)
            out[v] = sums[v];
    }
}

static TARGET void NAMED(sparse_product)(const SparseProduct *product)
{
    for (int column = 0; column < product->stride; column += PANEL_VECTORS * LANES) {
        int vectors = (int)smaller(PANEL_VECTORS, (product->stride - column) / LANES);

        UNROLLED
        for (int constant = 1; constant <= PANEL_VECTORS; constant++)
            if (vectors == constant)
                NAMED(sparse_panel)(product, column, constant);
    }
}

/* Computes as many rows and columns of a dense product as the registers can hold. */
INLINE void NAMED(dense_tile)(const DenseProduct *product, int rows, int column, int vectors)
{
    int64_t stride = product->stride, step = product->gap + 1;
    Vector sums[TILE_ROWS][TILE_VECTORS] = {0};
    const REAL *right = (const REAL *)product->right + column, *left[TILE_ROWS];
    REAL *out = (REAL *)product->out + column;

    UNROLLED
    for (int r = 0; r < rows; r++) {
        left[r] = product->left[r];
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[r][v] = product->adds ? ((Vector *)(out + r * stride))[v] : splat(0);
    }
    for (int64_t i = 0, end = product->depth * step; i < end; i += step, right += stride) {
        /* The processor does not foresee the next tiles' reads, which are far apart. */
        __builtin_prefetch((const char *)(left[0] + i) + 2 * (int64_t)CACHE_LINE, 0, 2);
        UNROLLED
        for (int r = 0; r < rows; r++) {
            Vector value = splat(left[r][i]);

            UNROLLED
            for (int v = 0; v < vectors; v++)
                sums[r][v] = multiply_add(value, ((const Vector *)right)[v], sums[r][v]);
        }
    }
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            ((Vector *)(out + r * stride))[v] = sums[r][v];
    }
}

/* Computes a product that has one row or TILE_ROWS rows, from the given column on. */
static TARGET void NAMED(dense_strip)(const DenseProduct *product, int first_column)
{
    for (int column = first_column; column < product->width; column += TILE_VECTORS * LANES) {
        int vectors = (int)smaller(TILE_VECTORS, (product->width - column) / LANES);

        UNROLLED
        for (int constant = 1; constant <= TILE_VECTORS; constant++) {
            if (vectors == constant && product->rows == 1)
                NAMED(dense_tile)(product, 1, column, constant);
            else if (vectors == constant)
                NAMED(dense_tile)(product, TILE_ROWS, column, constant);
        }
    }
}

static TARGET void NAMED(dense_product)(const DenseProduct *product)
{
    DenseProduct strip = *product;

    for (int64_t r = 0; r < product->rows; r += strip.rows) {
        strip.rows = product->rows - r >= TILE_ROWS ? TILE_ROWS : 1;
        strip.left = product->left + r;
        strip.out = (REAL *)product->out + r * product->stride;
        NAMED(dense_strip)(&strip, 0);
    }
}

static TARGET void NAMED(gram)(const Factor *x, int64_t first, int rows, void *out)
{
    const REAL *values = factor_row(x, first);
    const void *columns[TILE_ROWS];
    DenseProduct strip = {
        .left = columns,
        .rows = x->rank >= TILE_ROWS ? TILE_ROWS : 1,
        .depth = rows,
        .right = values,
        .width = (int)round_up(x->rank, LANES),
        .stride = x->stride,
        .gap = x->stride - 1,
    };

    for (int next = 0; next < x->rank; next += strip.rows) {
        /* The last strip overlaps the one before, which is faster than single rows. */
        int64_t c = smaller(next, x->rank - strip.rows);

        for (int r = 0; r < strip.rows; r++)
            columns[r] = values + c + r;
        strip.out = (REAL *)out + c * x->stride;
        NAMED(dense_strip)(&strip, (int)(c / LANES * LANES));
    }
}
