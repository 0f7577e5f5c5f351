/* Reads rows into a dataset: their ids, labels, weights and facets here, and each block by its
 * reader. */
#pragma once

#include "input/block_reader.h"

/* A reading takes rows one by one, and lasts as long as the job. The vocabulary may be NULL. */
typedef struct Reading Reading;

Reading *reading_begin(Job *job, const Layout *layout, const TextRules *text,
                       const Vocabulary *vocabulary);
void reading_add(void *reading, const Datum *values, const bool *nulls);
int32 reading_count(const Reading *reading);          /* of samples */
size_t reading_pending_bytes(const Reading *reading); /* about what its end will add */

/* It may leave out the features that came fewer times than this. */
Dataset reading_end(Reading *reading, int64 fewest);

/* Reads all rows of a source, and leaves the end to the caller. */
Reading *read_source(const Source *source, const Layout *layout, const TextRules *text,
                     const Vocabulary *vocabulary);

/* The same for a fit or an update, whose reading learns the language and the boilerplate. */
Reading *read_to_learn(const Source *source, const Layout *layout, TextRules text);

void refuse_repeated_id(Origin origin);
