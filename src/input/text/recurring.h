/* Tells the lines that recur as boilerplate from those that recur because their documents share a
 * subject. */
#pragma once

#include "input/text/lines.h"

/* Marks such lines, and adds their fingerprints to those that the rules have. */
void find_boilerplate(Runtime *runtime, const Lines *lines, TextRules *rules);
