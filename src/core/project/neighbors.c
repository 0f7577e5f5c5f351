/*
 * A dense product gives every point's closeness to a batch of queries: q·x for the cosine, and
 * 2q·x − ‖x‖² for L2. In single precision that is fast but loses digits, so it only rules points
 * out. Those that might be among the nearest have their distance measured directly.
 */
#include "core/project/neighbors.h"

#include <float.h>
#include <math.h>

#include "core/kernels/kernels.h"

#define TILE_POINTS 256
#define MAX_QUERIES 48
#define GROUP 64 /* closenesses that are ruled out together */

/* Above the rounding that each term adds to a closeness, relative to the squared norms. */
#define MARGIN 2e-7

/* Directions that differ by rounding alone are at distance 0. */
#define SAME_DIRECTION 1e-28

/* Scores with a smaller cosine have nothing in common but the dust that a fit leaves. */
#define LEAST_COSINE 1e-6

/* Scales a row of scores as the index's points are scaled, and returns its squared norm then. */
static double place_row(const NeighborIndex *index, const double *given, double *placed)
{
    int rank = index->rank;
    double divisor = index->metric == METRIC_COSINE ? vector_norm(given, rank) : index->unit;
    double square = 0;

    for (int c = 0; c < rank; c++) {
        placed[c] = divisor > 0 ? given[c] / divisor : 0;
        square += placed[c] * placed[c];
    }
    return square;
}

NeighborIndex *neighbor_index_create(Runtime *runtime, const Factor *scores, Metric metric)
{
    NeighborIndex *index = ALLOCATE(runtime, NeighborIndex, 1);
    int rank = scores->rank;
    int64_t n_tiles = divide_up(scores->count, TILE_POINTS);
    double largest[MAX_RANK], overall = 0;

    factor_largest(runtime, scores, largest);
    for (int c = 0; c < rank; c++)
        overall = fmax(overall, largest[c]);
    *index = (NeighborIndex){
        .metric = metric,
        .count = scores->count,
        .rank = rank,
        .tiles = factor_create(runtime, (int32_t)(n_tiles * (rank + 1)), TILE_POINTS, SINGLE),
        .points = ALLOCATE(runtime, double, (int64_t)scores->count *rank),
        .unit = overall > 0 ? ldexp(1, ilogb(overall)) : 1,
    };
    for (int64_t j = 0; j < scores->count; j++) {
        double *point = index->points + j * rank;
        double square = place_row(index, factor_row(scores, j), point);
        int64_t tile = j / TILE_POINTS * (rank + 1);

        for (int c = 0; c <= rank; c++)
            factor_set(&index->tiles, tile + c, (int)(j % TILE_POINTS),
                       c < rank ? point[c] : square);
        index->largest_square = fmax(index->largest_square, square);
        if (j % TILE_POINTS == 0)
            runtime->poll(runtime);
    }
    return index;
}

typedef struct Query {
    int32_t number, n_tied_labels;
    const double *given, *placed;
    double square;
    float least_closeness; /* of a point that could still enter */
    Ranking nearest;       /* by negated distance */
    int32_t *tied_labels;
    double *tied_weights;
} Query;

typedef struct Search {
    const Runtime *runtime;
    NeighborSearch request;

    /* A batch of each for every worker. */
    int batch;
    Factor placed, weights, closeness;
    Ranked *ranked;
    int32_t *tied_labels;
    double *tied_weights;
} Search;

static const double *point_of(const NeighborIndex *index, int32_t number)
{
    return index->points + (int64_t)number * index->rank;
}

static double distance(const NeighborIndex *index, const Query *query, int32_t number)
{
    int rank = index->rank;
    const double *point = point_of(index, number);
    double differences[MAX_RANK], dot = 0, squares = 0;

    if (index->metric == METRIC_L2) {
        for (int c = 0; c < rank; c++)
            differences[c] = query->given[c] - point[c] * index->unit;
        /* A difference that overflows gives NaN, which voting could never get past. */
        return fmin(DBL_MAX, vector_norm(differences, rank));
    }
    for (int c = 0; c < rank; c++) {
        double value = point[c];

        dot += query->placed[c] * value;
        squares += (query->placed[c] - value) * (query->placed[c] - value);
    }
    /* Each form is exact at its own end: at a right angle, and at none. */
    if (dot < 0.5)
        return fmin(2, 1 - dot);
    return squares > SAME_DIRECTION ? squares / 2 : 0;
}

/*
 * A point that shares nothing with the query must not vote. Under L2, signed scores on either side
 * of zero can be near, so any shared component will do.
 */
static bool has_something_in_common(const NeighborIndex *index, const Query *query, int32_t number,
                                    double its_distance)
{
    const double *point = point_of(index, number);
    double dot = 0, own = 0, other = 0;

    if (index->metric == METRIC_COSINE)
        return its_distance < 1 - LEAST_COSINE;
    for (int c = 0; c < index->rank; c++) {
        own = fmax(own, fabs(query->given[c]));
        other = fmax(other, fabs(point[c]));
    }
    for (int c = 0; c < index->rank; c++)
        dot += fabs(query->given[c] / own * (point[c] / other));
    return !(dot < LEAST_COSINE);
}

static void forget_ties(Query *query)
{
    while (query->n_tied_labels > 0)
        query->tied_weights[query->tied_labels[--query->n_tied_labels]] = 0;
}

/*
 * Takes a point that has lost its place among the nearest, or has got none. If it is as near as the
 * last of them, its label keeps its weight, so that the order of rows never decides a vote.
 */
static void note_tie(const NeighborSearch *request, Query *query, Ranked left_out)
{
    int32_t label = request->labels[left_out.index];

    if (left_out.value != query->nearest.items[0].value) {
        forget_ties(query);
        return;
    }
    if (query->tied_weights[label] == 0)
        query->tied_labels[query->n_tied_labels++] = label;
    query->tied_weights[label] += request->weights ? request->weights[left_out.index] : 1;
}

/* Measures a point that could not be ruled out. If it enters, the bar for later points rises. */
static void consider(const NeighborSearch *request, Query *query, int32_t point)
{
    const NeighborIndex *index = request->index;
    Ranking *nearest = &query->nearest;
    Ranked offered = {-distance(index, query, point), point}, last = nearest->items[0];
    bool was_full = nearest->count == nearest->capacity;

    if ((was_full && offered.value < last.value) ||
        (request->labels && !has_something_in_common(index, query, point, -offered.value)))
        return;
    ranking_offer(nearest, offered.value, point);
    if (request->labels && was_full)
        note_tie(request, query, offered.value > last.value ? last : offered);
    if (nearest->count < nearest->capacity)
        return;

    double farthest = -nearest->items[0].value;

    double closeness = index->metric == METRIC_COSINE
                           ? 1 - farthest
                           : query->square - pow(farthest / index->unit, 2);

    closeness -= MARGIN * (index->rank + 4) * (query->square + index->largest_square);
    query->least_closeness = fabs(closeness) < FLT_MAX ? (float)closeness : -INFINITY;
}

static inline bool rules_out(float least, const float *closeness, int count)
{
    int ruled_out = 0;

    for (int i = 0; i < count; i++)
        ruled_out += closeness[i] < least;
    return ruled_out == count;
}

/* The tests are such that a NaN, from a query that is huge beside the points, rules nothing out. */
static void scan_tile(const NeighborSearch *request, Query *query, int32_t first,
                      const float *closeness)
{
    int count = (int)smaller(TILE_POINTS, request->index->count - first);

    for (int group = 0; group < count; group += GROUP) {
        if (rules_out(query->least_closeness, closeness + group, GROUP))
            continue;
        for (int i = group; i < smaller(group + GROUP, count); i++)
            if (!(closeness[i] < query->least_closeness))
                consider(request, query, first + i);
    }
}

/* Sets the query's weights, whose product with a tile is its closeness to each of the points. */
static Query prepare_query(const Search *search, int32_t number, int64_t slot)
{
    const NeighborSearch *request = &search->request;
    const NeighborIndex *index = request->index;
    int rank = index->rank;
    double *placed = factor_row(&search->placed, slot);
    float *weights = factor_row(&search->weights, slot);
    const double *given = factor_row(request->queries, number);
    double square = place_row(index, given, placed);

    for (int c = 0; c < rank; c++)
        weights[c] = !(square < FLT_MAX)
                         ? NAN
                         : (float)(index->metric == METRIC_L2 ? 2 * placed[c] : placed[c]);
    weights[rank] = index->metric == METRIC_L2 ? -1 : 0;
    return (Query){.number = number,
                   .given = given,
                   .placed = placed,
                   .square = square,
                   .least_closeness = request->labels && index->metric == METRIC_COSINE
                                          ? (float)LEAST_COSINE / 2
                                          : -INFINITY,
                   .nearest = {search->ranked + slot * request->wanted, request->wanted, 0,
                               search->runtime->cancelled},
                   .tied_labels = search->tied_labels + slot * request->n_labels,
                   .tied_weights = search->tied_weights + slot * request->n_labels};
}

static void search_batch(void *argument, int64_t first, int64_t end, int worker)
{
    const Search *search = argument;
    const NeighborSearch *request = &search->request;
    const NeighborIndex *index = request->index;
    int depth = index->rank + 1, count = 0;
    int64_t slots = (int64_t)worker * search->batch;
    Query queries[MAX_QUERIES];
    const void *weights[MAX_QUERIES];

    for (int32_t number = (int32_t)first; number < end; number++) {
        if (vector_norm(factor_row(request->queries, number), depth - 1) == 0) {
            request->handler(request->argument, &(Neighborhood){number}, worker);
        } else {
            weights[count] = factor_row(&search->weights, slots + count);
            queries[count] = prepare_query(search, number, slots + count);
            count++;
        }
    }
    for (int64_t tile = 0; tile * TILE_POINTS < index->count; tile++) {
        if (search->runtime->cancelled())
            return;
        search->runtime->kernels[SINGLE].dense_product(
            &(DenseProduct){.left = weights,
                            .rows = count,
                            .depth = depth,
                            .right = factor_row(&index->tiles, tile * depth),
                            .out = factor_row(&search->closeness, slots),
                            .width = TILE_POINTS,
                            .stride = TILE_POINTS});
        for (int q = 0; q < count; q++)
            scan_tile(request, &queries[q], (int32_t)(tile * TILE_POINTS),
                      factor_row(&search->closeness, slots + q));
    }
    for (int q = 0; q < count; q++) {
        Ranking *nearest = &queries[q].nearest;

        ranking_sort(nearest);
        for (int32_t i = 0; i < nearest->count; i++)
            nearest->items[i].value = -nearest->items[i].value;
        request->handler(request->argument,
                         &(Neighborhood){.query = queries[q].number,
                                         .nearest = nearest->items,
                                         .count = nearest->count,
                                         .tied_labels = queries[q].tied_labels,
                                         .n_tied_labels = queries[q].n_tied_labels,
                                         .tied_weights = queries[q].tied_weights},
                         worker);
        forget_ties(&queries[q]);
    }
}

void neighbors_find(Runtime *runtime, const NeighborSearch *request)
{
    const Factor *queries = request->queries;
    Search search = {runtime, *request};
    int32_t wanted = search.request.wanted =
        (int32_t)smaller(request->wanted, request->index->count);

    search.batch = (int)larger(
        1, smaller(smaller(MAX_QUERIES, queries->count), grain_for(wanted + request->n_labels)));

    int32_t n_slots = search.batch * (queries->count > search.batch ? runtime->workers : 1);

    search.placed = factor_create(runtime, n_slots, queries->rank, DOUBLE);
    search.weights = factor_create(runtime, n_slots, queries->rank + 1, SINGLE);
    search.closeness = factor_create(runtime, n_slots, TILE_POINTS, SINGLE);
    search.ranked = ALLOCATE(runtime, Ranked, (int64_t)n_slots * wanted);
    search.tied_labels = ALLOCATE(runtime, int32_t, (int64_t)n_slots * request->n_labels);
    search.tied_weights = ALLOCATE(runtime, double, (int64_t)n_slots * request->n_labels);
    runtime->parallel_for(runtime, queries->count, search.batch, search_batch, &search);
    factor_release(runtime, &search.placed);
    factor_release(runtime, &search.weights);
    factor_release(runtime, &search.closeness);
    RELEASE(runtime, search.ranked);
    RELEASE(runtime, search.tied_labels);
    RELEASE(runtime, search.tied_weights);
}
