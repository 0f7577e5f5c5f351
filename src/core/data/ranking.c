#include "core/data/ranking.h"

#define STEPS_BETWEEN_POLLS 4096

static bool is_worse(Ranked a, Ranked b)
{
    return a.value < b.value || (a.value == b.value && a.index > b.index);
}

/* Puts the item in place of the heap's worst, and sifts it down. */
static void replace_top(Ranked *heap, int64_t count, Ranked item)
{
    int64_t hole = 0;

    for (int64_t child = 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && is_worse(heap[child + 1], heap[child]);
        if (!is_worse(heap[child], item))
            break;
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = item;
}

void ranking_offer(Ranking *ranking, double value, int32_t index)
{
    Ranked item = {value, index}, *heap = ranking->items;

    if (ranking->count < ranking->capacity) {
        int32_t hole = ranking->count++;

        for (; hole > 0 && is_worse(item, heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
            heap[hole] = heap[(hole - 1) / 2];
        heap[hole] = item;
    } else if (ranking->count > 0 && is_worse(heap[0], item)) {
        replace_top(heap, ranking->count, item);
    }
}

void ranking_sort(Ranking *ranking)
{
    for (int32_t last = ranking->count - 1; last > 0; last--) {
        Ranked worst = ranking->items[0];

        replace_top(ranking->items, last, ranking->items[last]);
        ranking->items[last] = worst;
        if (last % STEPS_BETWEEN_POLLS == 0 && ranking->cancelled && ranking->cancelled())
            return;
    }
}
