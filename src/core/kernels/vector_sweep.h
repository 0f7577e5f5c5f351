/*
 * Coordinate descent and extrapolation. Part of vector_template.h.
 *
 * One row's coordinates depend on each other, so the sweeps run on transposed tiles, in which a
 * vector holds one component of LANES rows.
 */

#define SWEEP_VECTORS 2 /* across a tile */
#define TILE_LANES (SWEEP_VECTORS * LANES)
#define SWEEP_COMPONENTS 4 /* that share each load of x */

/* Which lane of a and b goes to lane i, where blocks of n lanes are swapped across the diagonal. */
#define LOW_LANE(i, n) ((i) & (n) ? (i) - (n) + LANES : (i))
#define HIGH_LANE(i, n) ((i) & (n) ? (i) + LANES : ((i) + (n)) % LANES)

/* Which lane goes to lane i, where the first or second halves of a and b are interleaved. */
#define ZIPPED_LANE(i, first) ((first) + (i) / 2 + (i) % 2 * LANES)
#define ZIP_LOW EACH_LANE(ZIPPED_LANE, 0)
#define ZIP_HIGH EACH_LANE(ZIPPED_LANE, LANES / 2)

#undef EACH_LANE
#if LANES == 2
#define EACH_LANE(f, n) f(0, n), f(1, n)
#elif LANES == 4
#define EACH_LANE(f, n) f(0, n), f(1, n), f(2, n), f(3, n)
#elif LANES == 8
#define EACH_LANE(f, n) f(0, n), f(1, n), f(2, n), f(3, n), f(4, n), f(5, n), f(6, n), f(7, n)
#else
#define EACH_LANE(f, n)                                                                            \
    f(0, n), f(1, n), f(2, n), f(3, n), f(4, n), f(5, n), f(6, n), f(7, n), f(8, n), f(9, n),      \
        f(10, n), f(11, n), f(12, n), f(13, n), f(14, n), f(15, n)
#endif

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Mask){__VA_ARGS__})
#endif

#define TileRow NAMED(TileRow)
typedef Vector TileRow[SWEEP_VECTORS];

_Static_assert(2 * SWEEP_VECTORS * LANES <= SWEEP_SCRATCH_ROWS, "two tiles must fit the scratch");

#define SWAP_BLOCKS(square, n)                                                                     \
    UNROLLED                                                                                       \
    for (int i = 0; i + (n) < LANES; i++) {                                                        \
        if (i & (n))                                                                               \
            continue;                                                                              \
        Vector a = (square)[i], b = (square)[i + (n)];                                             \
        (square)[i] = SHUFFLE(a, b, EACH_LANE(LOW_LANE, n));                                       \
        (square)[i + (n)] = SHUFFLE(a, b, EACH_LANE(HIGH_LANE, n));                                \
    }

/* Only the largest blocks cross the halves of a vector, which is slow. */
INLINE void NAMED(transpose)(Vector square[LANES])
{
    SWAP_BLOCKS(square, 1)
    SWAP_BLOCKS(square, 2)
    SWAP_BLOCKS(square, 4)
    SWAP_BLOCKS(square, 8)
}

static TARGET void NAMED(load_tile)(TileRow *tile, const REAL *values, int rows, int64_t stride)
{
    for (int v = 0; v < SWEEP_VECTORS; v++) {
        for (int c = 0; c < stride; c += LANES) {
            Vector square[LANES];

            UNROLLED
            for (int i = 0; i < LANES; i++) {
                int row = v * LANES + i;

                square[i] = row < rows ? *(const Vector *)(values + row * stride + c) : splat(0);
            }
            NAMED(transpose)(square);
            UNROLLED
            for (int i = 0; i < LANES; i++)
                tile[c + i][v] = square[i];
        }
    }
}

static TARGET void NAMED(store_tile)(TileRow *tile, REAL *values, int rows, int64_t stride)
{
    for (int v = 0; v < SWEEP_VECTORS; v++) {
        for (int c = 0; c < stride; c += LANES) {
            Vector square[LANES];

            UNROLLED
            for (int i = 0; i < LANES; i++)
                square[i] = tile[c + i][v];
            NAMED(transpose)(square);
            UNROLLED
            for (int i = 0; i < LANES; i++)
                if (v * LANES + i < rows)
                    *(Vector *)(values + (v * LANES + i) * stride + c) = square[i];
        }
    }
}

/* Adds columns [first, end) of Gx to sums, for the components from c on. */
INLINE void NAMED(add_gram_product)(TileRow sums[SWEEP_COMPONENTS], const Factor *gram, int c,
                                    TileRow *x, int first, int end)
{
    int64_t stride = gram->stride;
    const REAL *rows = (const REAL *)gram->values + c * stride;

    for (int d = first; d < end; d++) {
        UNROLLED
        for (int i = 0; i < SWEEP_COMPONENTS; i++) {
            UNROLLED
            for (int v = 0; v < SWEEP_VECTORS; v++)
                sums[i][v] = multiply_add(splat(rows[i * stride + d]), x[d][v], sums[i][v]);
        }
    }
}

/* Moves each component once. Those that share a load of x pass their moves on to the later ones. */
static TARGET void NAMED(sweep_tile)(const Sweep *sweep, TileRow *b, TileRow *x)
{
    const Factor gram = *sweep->gram;
    const REAL *reciprocals = sweep->reciprocals;

    for (int c = 0; c < gram.rank; c += SWEEP_COMPONENTS) {
        TileRow sums[SWEEP_COMPONENTS] = {0};

        NAMED(add_gram_product)(sums, &gram, c, x, 0, gram.rank);
        UNROLLED
        for (int i = 0; i < SWEEP_COMPONENTS; i++) {
            const REAL *coupling = (const REAL *)gram.values + (int64_t)(c + i) * gram.stride + c;

            UNROLLED
            for (int v = 0; v < SWEEP_VECTORS; v++) {
                Vector old = x[c + i][v];
                Vector moved = positive_part(
                    multiply_add(b[c + i][v] - sums[i][v], splat(reciprocals[c + i]), old));

                x[c + i][v] = moved;
                UNROLLED
                for (int later = i + 1; later < SWEEP_COMPONENTS; later++)
                    sums[later][v] =
                        multiply_add(splat(coupling[later]), moved - old, sums[later][v]);
            }
        }
    }
}

/* Σ 2bᵀx − xᵀGx, from G's lower blocks counted twice and its diagonal blocks once. */
static TARGET double NAMED(measure_tile)(const Factor *gram, TileRow *b, TileRow *x)
{
    Vector captured = {0};
    double total = 0;

    for (int c = 0; c < gram->rank; c += SWEEP_COMPONENTS) {
        TileRow sums[SWEEP_COMPONENTS] = {0};

        NAMED(add_gram_product)(sums, gram, c, x, 0, c);
        UNROLLED
        for (int i = 0; i < SWEEP_COMPONENTS; i++) {
            UNROLLED
            for (int v = 0; v < SWEEP_VECTORS; v++)
                sums[i][v] = 2 * (sums[i][v] - b[c + i][v]);
        }
        NAMED(add_gram_product)(sums, gram, c, x, c, c + SWEEP_COMPONENTS);
        UNROLLED
        for (int i = 0; i < SWEEP_COMPONENTS; i++) {
            UNROLLED
            for (int v = 0; v < SWEEP_VECTORS; v++)
                captured -= x[c + i][v] * sums[i][v];
        }
    }
    for (int lane = 0; lane < LANES; lane++)
        total += captured[lane];
    return total;
}

static TARGET double NAMED(sweep)(const Sweep *sweep)
{
    int64_t stride = sweep->gram->stride;
    TileRow *b = sweep->scratch;
    TileRow *x = b + stride;
    double captured = 0;

    for (int first = 0; first < sweep->rows; first += TILE_LANES) {
        int rows = sweep->rows - first;

        /* The next tile's rows arrive while this one is swept. */
        for (int64_t i = (first + TILE_LANES) * stride;
             i < smaller(sweep->rows, first + 2 * TILE_LANES) * stride;
             i += CACHE_LINE / REAL_BYTES) {
            __builtin_prefetch((const REAL *)sweep->start + i, 0, 2);
            __builtin_prefetch((REAL *)sweep->out + i, 1, 2);
        }
        NAMED(load_tile)(b, (const REAL *)sweep->products + first * stride, rows, stride);
        NAMED(load_tile)(x, (const REAL *)sweep->start + first * stride, rows, stride);
        for (int s = 0; s < sweep->sweeps; s++)
            NAMED(sweep_tile)(sweep, b, x);
        if (sweep->measure)
            captured += NAMED(measure_tile)(sweep->gram, b, x);
        NAMED(store_tile)(x, (REAL *)sweep->out + first * stride, rows, stride);
    }
    return captured;
}

static TARGET void NAMED(extrapolate)(int64_t count, double momentum, const void *fresh,
                                      const void *old, void *out)
{
    Vector push = splat((REAL)momentum);

    for (int64_t v = 0; v < count / LANES; v++) {
        Vector now = ((const Vector *)fresh)[v];

        prefetch_stream((const Vector *)old + v);
        prefetch_stream((Vector *)out + v);

        ((Vector *)out)[v] = positive_part(multiply_add(push, now - ((const Vector *)old)[v], now));
    }
}
