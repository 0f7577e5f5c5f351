/* Products with a factor, summed in registers. Part of vector_template.h. */

#define PANEL_VECTORS 8
#define TILE_ROWS 6

/* Prefetches go far ahead into the L2 cache, which can await more lines than the L1 cache. */
#define PREFETCH_ENTRIES 48

/* A loop over rows of one line is so short that the processor fetches many of them by itself. */
#if REAL_BYTES == 4
typedef enum RowKind { WIDE_ROWS, NARROW_ROWS, ONE_LINE_ROWS } RowKind;
#endif

#define Words NAMED(Words)
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES), may_alias));

/* The vector of a row that starts at this column, counted from the start of a panel. */
INLINE Vector NAMED(load_columns)(const REAL *row, int column, bool is_narrow)
{
    if (!is_narrow)
        return *(const Vector *)(row + column);

    Words words = *(const Words *)(row + NARROW_WORD(column));

    return IS_LOWER_HALF(column) ? (Vector)(words << 16) : (Vector)(words & (uint32_t)UPPER_HALF);
}

/* Adds an entry's multiple of its row to the sums, and starts to fetch the row of a later entry. */
INLINE void NAMED(add_row)(Vector *sums, const REAL *right, int64_t stride, const REAL_ENTRY *entry,
                           const REAL_ENTRY *later, int vectors, RowKind kind)
{
    const REAL *row = right + entry->index * stride;
    const Vector *ahead = (const Vector *)(right + later->index * stride);
    bool is_narrow = kind != WIDE_ROWS;

    UNROLLED
    for (int v = 0; v < vectors; v++) {
        if (kind != ONE_LINE_ROWS && v * VECTOR_BYTES % (CACHE_LINE << is_narrow) == 0)
            __builtin_prefetch(ahead + (v >> is_narrow), 0, 2);
        sums[v] = multiply_add(splat(entry->value), NAMED(load_columns)(row, v * LANES, is_narrow),
                               sums[v]);
    }
}

/*
 * Computes as many columns of a sparse product as the registers can hold. With narrow rows an
 * addition would wait for the last, so two sums take turns.
 */
INLINE void NAMED(sparse_panel)(const SparseProduct *product, int column, int vectors, RowKind kind)
{
    bool is_narrow = kind != WIDE_ROWS;
    const REAL_ENTRY *entries = product->entries;
    const REAL *right = (const REAL *)product->right + (is_narrow ? column / 2 : column);
    int64_t stride = kind == ONE_LINE_ROWS ? NARROW_WORDS
                     : is_narrow           ? narrow_stride(product->stride)
                                           : product->stride;
    int64_t last = product->offsets[product->rows] - 1;
    bool takes_turns = is_narrow && vectors <= 2 * TILE_VECTORS;

    for (int r = 0; r < product->rows; r++) {
        Vector *out = (Vector *)((REAL *)product->out + (int64_t)r * product->stride + column);
        Vector sums[2][PANEL_VECTORS] = {0};
        int64_t e = product->offsets[r], end = product->offsets[r + 1];

        for (; takes_turns && e + 1 < end; e += 2) {
            const REAL_ENTRY *later = entries + smaller(e + PREFETCH_ENTRIES, last - 1);

            prefetch_stream(entries + e);
            NAMED(add_row)(sums[0], right, stride, entries + e, later, vectors, kind);
            NAMED(add_row)(sums[1], right, stride, entries + e + 1, later + 1, vectors, kind);
        }
        for (; e < end; e++) {
            prefetch_stream(entries + e);
            NAMED(add_row)
            (sums[0], right, stride, entries + e, entries + smaller(e + PREFETCH_ENTRIES, last),
             vectors, kind);
        }
        UNROLLED
        for (int v = 0; v < vectors; v++)
            out[v] = takes_turns ? (Vector)(sums[0][v] + sums[1][v]) : (Vector)sums[0][v];
    }
}

static TARGET void NAMED(sparse_product)(const SparseProduct *product)
{
    if (REAL_BYTES == 4 && product->is_narrow && product->stride == 2 * NARROW_WORDS) {
        NAMED(sparse_panel)(product, 0, 2 * NARROW_WORDS * 4 / VECTOR_BYTES, ONE_LINE_ROWS);
        return;
    }
    for (int column = 0; column < product->stride; column += PANEL_VECTORS * LANES) {
        int vectors = (int)smaller(PANEL_VECTORS, (product->stride - column) / LANES);

        UNROLLED
        for (int constant = 1; constant <= PANEL_VECTORS; constant++) {
            if (vectors == constant && REAL_BYTES == 4 && product->is_narrow)
                NAMED(sparse_panel)(product, column, constant, NARROW_ROWS);
            else if (vectors == constant)
                NAMED(sparse_panel)(product, column, constant, WIDE_ROWS);
        }
    }
}

static TARGET void NAMED(narrow)(const Factor *x, int64_t first, int rows, void *rounded,
                                 const Factor *narrow)
{
    const Words *in = factor_row(x, first);
    Words *out = rounded;

    for (int r = 0; r < rows; r++) {
        REAL *row = factor_row(narrow, first + r);

        for (int c = 0; c < x->stride; c += LANES) {
            Words *words = (Words *)(row + NARROW_WORD(c)),
                  bits = *out++ = (*in++ + 0x8000) & (uint32_t)UPPER_HALF;

            prefetch_stream(words);
            if (IS_LOWER_HALF(c))
                *words |= bits >> 16;
            else
                *words = bits;
        }
    }
}

static TARGET void NAMED(scatter)(const Scatter *scatter)
{
    const Scatter self = *scatter;
    const Vector *row = self.row;
    Vector *out = self.out->values;
    int64_t vectors = self.out->stride / LANES;

    for (const Entry *each = self.entries; each < self.entries + self.count; each++) {
        Vector *own = out + each->index * vectors,
               multiple = splat((REAL)(each->value / self.divisor));

        for (int64_t v = 0; v < vectors; v++)
            own[v] += multiple * row[v];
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
