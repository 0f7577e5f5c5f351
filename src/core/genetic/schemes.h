/* GANMF. In each scheme's result, an iteration is a generation. */
#pragma once

#include "core/solve/settings.h"

/* Takes over the founder, which is a finished fit by hals, and never does worse than it. */
Run evolve_components(Workload *workload, const SolveSettings *settings, Run founder,
                      Random random);

/* The paper's scheme, which starts its own population. is_first is as for choose_start. */
Run evolve_rows(Workload *workload, const SolveSettings *settings, bool is_first, Random random);

/* The operators. They change a child, which starts as a copy of its better parent. */

/* Takes in components that the child lacks. False if the other parent has none to offer. */
bool cross_components(Workload *workload, const Factors *child, const Factors *other,
                      Random random);
void mutate_components(Workload *workload, const Factors *child, Random random);

void cross_rows(Runtime *runtime, const Factors *child, const Factors *other, Random random);
void mutate_rows(const Factors *child, Random random);
