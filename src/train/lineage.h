/* How a model's components follow from those of an earlier one. */
#ifndef NNMF_LINEAGE_H
#define NNMF_LINEAGE_H

#include "core/linalg/cosines.h"
#include "model/model.h"

/* Whether their features can stand for the same things. */
bool models_are_comparable(const Model *a, const Model *b);
void require_comparable(const Model *earlier, const Model *later);

/*
 * The earlier basis over the model's features, at its rank and with components of unit norm or
 * none. If the rank falls, the components with the least share are left out.
 */
Factor inherited_basis(Runtime *runtime, Unpacked earlier, const Model *model);

/* Each later component's partner among the earlier ones, or UNMATCHED. Needs BLAS. */
ComponentMatch *trace_components(Runtime *runtime, Unpacked earlier, Unpacked later);

/* Renumbers the components, so that those with a partner take its number and name. Needs BLAS. */
void inherit_numbers(Runtime *runtime, Unpacked earlier, Model *model, Basis *basis);

#endif
