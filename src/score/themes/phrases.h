/* The phrases that tell each theme's texts from the others'. */
#pragma once

#include "score/themes/theme.h"

/* Gives the first themes up to so many phrases each. The others are only the background. */
void find_phrases(Job *job, const TextRules *rules, Theme *themes, int n_wanted, int n_themes,
                  int32 most);
