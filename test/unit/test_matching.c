/* The Hungarian method against trying every matching. */
#include "core/linalg/matching.h"
#include "harness.h"

#define MOST 6

/* best[set] is the most that the rows so far can gain from that set of columns. */
static double exhaustive_gain(const double *gains, int rows, int columns)
{
    double best[1 << MOST] = {0};

    for (int row = 0; row < rows; row++)
        for (int set = (1 << columns) - 1; set > 0; set--)
            for (int column = 0; column < columns; column++)
                if (set >> column & 1)
                    best[set] =
                        fmax(best[set], best[set ^ 1 << column] + gains[row * columns + column]);
    return best[(1 << columns) - 1];
}

static bool is_best(Runtime *runtime, int rows, int columns, bool with_ties)
{
    double gains[MOST * MOST] = {0}, total = 0;
    unsigned taken = 0;

    for (int i = 0; i < rows * columns; i++)
        gains[i] = with_ties ? floor(draw(0, 3)) : draw(0, 1);

    int32_t *matches = best_matching(runtime, gains, rows, columns);

    for (int row = 0; row < rows; row++) {
        if (matches[row] != UNMATCHED) {
            total += gains[row * columns + matches[row]];
            taken ^= 1U << matches[row];
        }
    }
    RELEASE(runtime, matches);
    return __builtin_popcount(taken) == smaller(rows, columns) &&
           fabs(total - exhaustive_gain(gains, rows, columns)) < 1e-12;
}

int main(void)
{
    TestHost host;
    Runtime *runtime = host_begin(&host, 1);

    for (int with_ties = 0; with_ties < 2; with_ties++) {
        bool all = true;

        for (int trial = 0; trial < 50 * MOST * MOST; trial++)
            all &= is_best(runtime, 1 + trial % MOST, 1 + trial / MOST % MOST, with_ties);
        check(all, "every shape up to %d x %d, %s ties", MOST, MOST,
              with_ties ? "with" : "without");
    }
    host_end(&host);
    return checks_done();
}
