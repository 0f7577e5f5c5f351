/*
 * The Hungarian method, by shortest augmenting paths. Each item of the smaller side in turn finds
 * the cheapest chain of reassignments that ends at a free place. Prices keep every reduced cost
 * non-negative, so Dijkstra's search applies. It costs at most items² × places.
 */
#include "core/linalg/matching.h"

#include <math.h>

typedef struct Place {
    double price, distance;
    int32_t holder;
    int32_t before; /* the place whose holder would move here */
    bool settled;
} Place;

typedef struct Market {
    Runtime *runtime;
    const double *gains;
    int64_t item_step, place_step;
    int32_t n_places;
    Place *places;
} Market;

static double cost(const Market *market, int32_t item, int32_t place)
{
    return market->places[place].price -
           market->gains[item * market->item_step + place * market->place_step];
}

/*
 * The item would leave the place "from". This shortens the path to each unsettled place that it
 * could move to, and returns the nearest place. Among equally near ones it prefers a free one.
 */
static int32_t relax(const Market *market, int32_t item, int32_t from)
{
    Place *places = market->places;
    double offset = from == UNMATCHED ? 0 : places[from].distance - cost(market, item, from);
    int32_t nearest = UNMATCHED;

    market->runtime->poll(market->runtime);
    for (int32_t p = 0; p < market->n_places; p++) {
        if (places[p].settled)
            continue;
        if (offset + cost(market, item, p) < places[p].distance) {
            places[p].distance = offset + cost(market, item, p);
            places[p].before = from;
        }
        if (nearest == UNMATCHED || places[p].distance < places[nearest].distance ||
            (places[p].distance == places[nearest].distance && places[p].holder == UNMATCHED))
            nearest = p;
    }
    return nearest;
}

/* Adds one item to the matching, and moves others along the cheapest chain to make room. */
static void place_item(const Market *market, int32_t item)
{
    Place *places = market->places;

    for (int32_t p = 0; p < market->n_places; p++)
        places[p] = (Place){.price = places[p].price,
                            .distance = INFINITY,
                            .holder = places[p].holder,
                            .before = UNMATCHED,
                            .settled = false};

    int32_t end = relax(market, item, UNMATCHED);

    while (places[end].holder != UNMATCHED) {
        places[end].settled = true;
        end = relax(market, places[end].holder, end);
    }
    for (int32_t p = 0; p < market->n_places; p++)
        if (places[p].settled)
            places[p].price += places[end].distance - places[p].distance;
    for (; places[end].before != UNMATCHED; end = places[end].before)
        places[end].holder = places[places[end].before].holder;
    places[end].holder = item;
}

int32_t *best_matching(Runtime *runtime, const double *gains, int32_t rows, int32_t columns)
{
    bool rows_are_items = rows <= columns;
    int32_t n_places = (int32_t)larger(rows, columns), *matches = ALLOCATE(runtime, int32_t, rows);
    Market market = {.runtime = runtime,
                     .gains = gains,
                     .item_step = rows_are_items ? columns : 1,
                     .place_step = rows_are_items ? 1 : columns,
                     .n_places = n_places,
                     .places = ALLOCATE(runtime, Place, n_places)};

    for (int32_t p = 0; p < n_places; p++)
        market.places[p].holder = UNMATCHED;
    for (int32_t item = 0; item < smaller(rows, columns); item++)
        place_item(&market, item);
    for (int32_t p = 0; p < n_places; p++) {
        if (!rows_are_items)
            matches[p] = market.places[p].holder;
        else if (market.places[p].holder != UNMATCHED)
            matches[market.places[p].holder] = p;
    }
    RELEASE(runtime, market.places);
    return matches;
}
