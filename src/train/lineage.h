/* How a model's components follow from those of an earlier one. */
#pragma once

#include "core/linalg/matching.h"
#include "model/model.h"

/* The model that a fit starts from, and takes its numbers and names from. */
typedef struct Lineage {
    Unpacked earlier;
    bool is_refresh; /* nobody may be watching, so a source that has shrunk by half is refused */
} Lineage;

bool models_are_comparable(const Model *a, const Model *b);

/* Refuses two models whose features cannot stand for the same things. */
void require_comparable(const Model *earlier, const Model *later);

/* These components of the earlier basis, exactly, over the model's features. */
Basis aligned_components(Runtime *runtime, Unpacked earlier, const Model *model, const int *origins,
                         int count);

/*
 * The earlier basis over the model's features, at its rank and with components of unit norm or
 * none. The steered ones come first, from their origins. If the rank falls, the components with the
 * least share are left out. If the family has gains, it also gives the masses of Fitting.
 */
Factor inherited_basis(Runtime *runtime, Unpacked earlier, const Model *model, const int *origins,
                       int n_steered, double **masses);

/* Each later component's partner among the earlier ones, or UNMATCHED. */
ComponentMatch *trace_components(Runtime *runtime, Unpacked earlier, Unpacked later);

/* Renumbers the components, so that those with a partner take its number, name and title. */
void inherit_numbers(Runtime *runtime, Unpacked earlier, Model *model, Learned *learned,
                     const int *origins, int n_steered);

/*
 * The cosine of each later component with each earlier one. A feature that only the earlier model
 * has still counts in its norm.
 */
double *cosines_between(Runtime *runtime, Unpacked earlier, Unpacked later);

/* What the earlier model keeps of finding its rank, over the features of this one. */
FoundRank found_rank_for(Runtime *runtime, const Model *earlier, const Model *model);
