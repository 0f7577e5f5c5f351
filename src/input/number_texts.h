/* Finds text columns that hold numbers, as those of an imported file often do. */
#pragma once

#include "input/layout.h"

typedef struct NumberTexts NumberTexts;

NumberTexts *number_texts_create(Runtime *runtime, const BlockColumns *block);
void number_texts_add(NumberTexts *self, const Datum *values, const bool *nulls);

/* The name of a column that would be misread as words, or NULL. */
const char *number_texts_find(const NumberTexts *self);
