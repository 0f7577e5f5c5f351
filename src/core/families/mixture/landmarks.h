/*
 * A start and the search for a rank need features that are not negative. So some samples serve as
 * landmarks, and each embedding is described by the landmarks near it, as if those were words.
 */
#pragma once

#include "core/fit/family.h"

/* The same fitting with landmarks in place of the embedding. It is the given one if that has none.
 */
const Fitting *describe_by_landmarks(Runtime *runtime, const Fitting *fitting);
void described_release(Runtime *runtime, const Fitting *described, const Fitting *fitting);
