/* Merges the summaries of batches, of processes or of shards, in memory that has a bound. */
#ifndef NNMF_TALLY_H
#define NNMF_TALLY_H

#include "scan/summary.h"

typedef struct Tally Tally;

/* It lasts as long as the runtime. */
Tally *tally_create(Runtime *runtime, const Frame *frame);

/* Refuses a summary with another frame. It may have no sums, if they went to tally_sums. */
void tally_add(Tally *tally, const Summary *part);
Sums *tally_sums(Tally *tally);

/* Creates the tally, in the job, if it is NULL. */
Tally *tally_add_message(Job *job, Tally *tally, const bytea *message);

/* It points into the tally. */
Summary tally_summary(Tally *tally);

#endif
