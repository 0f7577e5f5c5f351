/* The features that a user means by a word or a few. */
#pragma once

#include "input/text/lexicon.h"

/*
 * Reads the words as a document, and returns the numbers of its known features: its pairs if it has
 * any, or else its stems. Failing that, the words may be a feature's name. The lexicon may be NULL,
 * for features that are no words.
 */
List *find_features(Lexicon *lexicon, const NameIndex *known, const char *utf8);
