/*
 * The documents from which a fit learns its language and its boilerplate. They are those whose ids
 * draw the lowest lots, so neither the order of the rows nor their shards make a difference.
 */
#pragma once

#include "input/text/shelves.h"
#include "model/codec.h"

/* A sample never has more. */
#define MOST_SAMPLED_TEXTS 10000

/* The option seed changes no word, so these lots have a seed of their own. */
#define TEXT_SAMPLE_SEED (-1)

typedef struct SampledText {
    double lot;
    const char *text; /* as join_columns gives it, but a long one lacks its middle */
} SampledText;

/* All zero is an empty sample. */
typedef struct TextSample {
    SampledText *items;
    int32 count;
    int64 bytes;
    double shut_lot; /* no document with a lot this high can get in; 0 if any can */
    int64_t room;
} TextSample;

/* A number from (0, 1] that depends on the id and the seed alone. */
double draw_of(const char *id, int64 seed);

/* Whether these rules leave anything to learn. */
bool learns_from_text(const TextRules *rules);

/* The result is palloc'd. */
char *sampled_text(Columns columns);

bool text_sample_is_full(const TextSample *sample);

/* Copies the text, if it has a chance to stay. */
void text_sample_offer(Runtime *runtime, TextSample *sample, SampledText offer);

/* Drops the documents that are too many. */
void text_sample_trim(Runtime *runtime, TextSample *sample);

/* The sample of all documents on the shelves, which have these lots. */
TextSample text_sample_of_shelves(Runtime *runtime, const Shelves *shelves, const double *lots,
                                  int32 count);

void text_sample_release(Runtime *runtime, TextSample *sample);
void codec_text_sample(Codec *codec, TextSample *sample);

/* Returns the rules with all that the sample tells, in the job's memory. */
TextRules learn_text_rules(Job *job, const TextSample *sample, TextRules rules);
