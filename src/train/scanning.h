/* From a source to a model, by passes that never hold all of it. */
#ifndef NNMF_SCAN_TRAINING_H
#define NNMF_SCAN_TRAINING_H

#include "train/pipeline.h"

/* The lineage may be NULL. */
Datum fit_by_scan(const Source *source, const Layout *layout, Options options, int rank,
                  const Lineage *lineage);

#endif
