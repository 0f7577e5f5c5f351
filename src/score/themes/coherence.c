#include "postgres.h"

#include <math.h>

#include "port/pg_bitutils.h"

#include "model/features.h"
#include "score/themes/coherence.h"

Coherence coherence_create(Runtime *runtime, Unpacked owner)
{
    int rank = owner.model->rank;
    Coherence self = {ALLOCATE(runtime, TopFeatures, rank),
                      .first_places = ALLOCATE(runtime, int32, owner.model->n_features),
                      .next_places = ALLOCATE(runtime, int32, rank * TOP_FEATURES + 1)};

    for (int c = 0; c < rank; c++) {
        Ranked items[TOP_FEATURES];
        Ranking best = {items, TOP_FEATURES};

        rank_features(owner, c, &best);
        ranking_sort(&best);
        self.components[c].count = best.count;
        for (int i = 0; i < best.count; i++) {
            int32 place = c * TOP_FEATURES + i + 1,
                  feature = self.components[c].features[i] = items[i].index;

            self.next_places[place] = self.first_places[feature];
            self.first_places[feature] = place;
        }
    }
    return self;
}

void coherence_add(Coherence *self, const Sample *sample)
{
    TopFeatures *touched[MAX_RANK];
    int n_touched = 0;

    self->n_samples++;
    for (int32 i = 0; i < sample->count; i++) {
        for (int32 place =
                 sample_value(sample, i) != 0 ? self->first_places[sample_feature(sample, i)] : 0;
             place > 0; place = self->next_places[place]) {
            TopFeatures *top = &self->components[(place - 1) / TOP_FEATURES];

            if (!top->present)
                touched[n_touched++] = top;
            top->present |= 1U << (place - 1) % TOP_FEATURES;
        }
    }
    for (TopFeatures **top = touched; top < touched + n_touched; top++)
        for (; (*top)->present; (*top)->present &= (*top)->present - 1)
            for (uint32 rest = (*top)->present; rest; rest &= rest - 1)
                (*top)->together[pg_rightmost_one_pos32((*top)->present)]
                                [pg_rightmost_one_pos32(rest)]++;
}

double coherence_of(const Coherence *self, int component)
{
    const TopFeatures *top = &self->components[component];
    double n = (double)self->n_samples, sum = 0;

    if (top->count < 2 || self->n_samples == 0)
        return NAN;
    for (int a = 0; a < top->count; a++) {
        for (int b = a + 1; b < top->count; b++) {
            double both = (double)top->together[a][b];

            sum += both == 0 ? -1
                   : both == n
                       ? 1
                       : log(both * n / (double)top->together[a][a] / (double)top->together[b][b]) /
                             log(n / both);
        }
    }
    return sum / (top->count * (top->count - 1) / 2.0);
}
