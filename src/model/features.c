#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "model/features.h"

/* Features that are no commoner in a component than elsewhere come last, by their weights. */
#define TIE_BREAK 1e-9

void rank_features(Unpacked owner, int component, Ranking *best)
{
    const Factor *values = &owner.basis->values;
    double total = 0;

    for (int32 i = 0; owner.rates && i < values->count; i++)
        total += owner.rates[i] > 0 ? factor_get(values, i, component) : 0;
    for (int32 i = 0; i < values->count; i++) {
        double merit = basis_weight(owner.basis, i, component);

        if (merit > 0 && owner.rates && total > 0) {
            double rate = factor_get(values, i, component) / total;

            merit = rate * (owner.rates[i] > 0 && rate > owner.rates[i]
                                ? TIE_BREAK + log(rate / owner.rates[i])
                                : TIE_BREAK);
        }
        if (merit > 0 && !feature_is_mute(owner.model, i))
            ranking_offer(best, merit, i);
        CHECK_FOR_INTERRUPTS();
    }
}
