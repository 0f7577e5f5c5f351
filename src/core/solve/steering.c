#include "core/solve/steering.h"

#include <math.h>
#include <stdlib.h>

static int compare_with_entry(const void *feature, const void *entry)
{
    return *(const int32_t *)feature - ((const Entry *)entry)->index;
}

/* Adds up a sample's positive values on the seeds. A dense sample has none. */
static double seed_mass(Seeds seeds, const Sample *sample)
{
    double mass = 0;

    for (int32_t i = 0; sample->entries && i < seeds.count; i++) {
        const Entry *found = bsearch(&seeds.features[i], sample->entries, sample->count,
                                     sizeof(Entry), compare_with_entry);

        mass += found ? fmax(0, found->value) : 0;
    }
    return mass;
}

void steering_restore(Runtime *runtime, const Steering *steering, Basis *basis)
{
    for (int c = 0; c < steering->n_fixed; c++)
        basis_copy_component(runtime, basis, c, &steering->fixed, c);
}

bool steering_parts(const Steering *steering, const Sample *sample, double *parts)
{
    double total = 0;

    for (int c = 0; c < steering->count; c++)
        total += parts[c] = seed_mass(steering->seeds[c], sample);
    for (int c = 0; total > 0 && c < steering->count; c++)
        parts[c] /= total;
    return total > 0;
}
