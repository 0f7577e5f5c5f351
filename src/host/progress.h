/* What a long call tells the view nnmf.progress and, with the option verbose, its client. */
#pragma once

#include "portability/instr_time.h"

#include "core/runtime.h"

typedef struct Progress {
    bool holds_slots, verbose;
    bool borrowed; /* another job's, which will end it */
    instr_time start;
} Progress;

void progress_begin(Progress *progress, bool verbose);
void progress_samples(const Progress *progress, int64 samples);

/* The error is NaN while there is none. */
void progress_report(const Progress *progress, Phase phase, int iteration, double relative_error);
void progress_end(Progress *progress);
