/* What each of a model's components is about, in the words of a source. */
#pragma once

#include "score/sources.h"
#include "score/themes/coherence.h"
#include "score/themes/theme.h"

typedef struct TopicSummary {
    OpenModel *open;
    Unpacked unpacked;
    int32 top;
    Theme *themes; /* by component */
    Coherence coherence;
    const char **titles; /* UTF-8, once it has ended */
} TopicSummary;

/* Top is the number of phrases and of examples. */
TopicSummary summary_create(OpenModel *open, int32 top);

/* A handler of batches. */
void summary_add(void *summary, const ScoredBatch *batch);

/* Finds the phrases and the titles. */
void summary_end(TopicSummary *self);
