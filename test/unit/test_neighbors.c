/* The neighbour search against measuring every distance. */
#include "core/project/neighbors.h"
#include "harness.h"

typedef struct Truth {
    Factor points, queries;
    Metric metric;
    double scale;
    int32_t wanted;
    atomic_int wrong, answered;
} Truth;

static double naive_distance(const Truth *truth, int32_t query, int32_t point)
{
    double qq = 0, pp = 0, qp = 0, squares = 0;

    for (int c = 0; c < truth->points.rank; c++) {
        double q = factor_get(&truth->queries, query, c) / truth->scale;
        double p = factor_get(&truth->points, point, c) / truth->scale;

        qq += q * q;
        pp += p * p;
        qp += q * p;
        squares += (q - p) * (q - p);
    }
    if (qq == 0)
        return NAN;
    return truth->metric == METRIC_L2 ? sqrt(squares) : 1 - (pp > 0 ? qp / sqrt(qq * pp) : 0);
}

static void inspect(void *argument, const Neighborhood *found, int worker)
{
    Truth *truth = argument;
    const Ranked *nearest = found->nearest;
    int32_t query = found->query, count = found->count;
    double unit = truth->metric == METRIC_L2 ? truth->scale : 1;
    int32_t nearer = 0, listed_nearer = 0;

    truth->answered++;
    truth->wrong +=
        count !=
        (isnan(naive_distance(truth, query, 0)) ? 0 : smaller(truth->wanted, truth->points.count));
    if (count == 0)
        return;

    double limit = nearest[count - 1].value / unit - 1e-12;

    for (int32_t i = 0; i < count; i++) {
        double distance = naive_distance(truth, query, nearest[i].index);

        listed_nearer += distance < limit;
        truth->wrong += !(fabs(nearest[i].value / unit - distance) < 1e-13);
        truth->wrong += i > 0 && (nearest[i].value < nearest[i - 1].value ||
                                  (nearest[i].value == nearest[i - 1].value &&
                                   nearest[i].index <= nearest[i - 1].index));
    }
    for (int32_t point = 0; point < truth->points.count; point++)
        nearer += naive_distance(truth, query, point) < limit;
    truth->wrong += nearer != listed_nearer;
}

static void test_search(Metric metric, int rank, int32_t wanted, double scale)
{
    TestHost host;
    Runtime *runtime = host_begin(&host, 3);
    Truth truth = {.points = draw_factor(runtime, 700, rank, -0.2, 0.5),
                   .metric = metric,
                   .scale = scale,
                   .wanted = wanted};
    double scales[MAX_RANK];

    truth.queries = draw_factor(runtime, 130, rank, 0, 0.5);
    for (int c = 0; c < MAX_RANK; c++)
        scales[c] = scale;
    factor_scale(runtime, &truth.points, scales);
    factor_scale(runtime, &truth.queries, scales);
    neighbors_find(runtime, &(NeighborSearch){neighbor_index_create(runtime, &truth.points, metric),
                                              &truth.queries, wanted, .handler = inspect,
                                              .argument = &truth});
    check(truth.wrong == 0 && truth.answered == 130,
          "metric %d, rank %d, the nearest %d at scale %g", metric, rank, wanted, scale);
    host_end(&host);
}

int main(void)
{
    for (Metric metric = METRIC_COSINE; metric < N_METRICS; metric++) {
        test_search(metric, 1, 5, 1);
        test_search(metric, 3, 10, 1);
        test_search(metric, 8, 1, 1e-170);
        test_search(metric, 20, 15, 1e170);
        test_search(metric, 5, 9999, 1);
    }
    return checks_done();
}
