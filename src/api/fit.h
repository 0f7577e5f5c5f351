#ifndef NNMF_API_FIT_H
#define NNMF_API_FIT_H

#include "train/pipeline.h"

/* All steps, from a prepared source to the value. The lineage may be NULL. */
Datum fit_source(Job *job, const Source *source, const FitArguments *arguments,
                 const Lineage *lineage);

#endif
