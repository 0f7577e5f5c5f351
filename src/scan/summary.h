/* What a pass returns of some samples. It is the state of the aggregate. All strings are UTF-8. */
#pragma once

#include "core/fit/sums.h"
#include "input/text/documents.h"
#include "input/text/text_sample.h"
#include "scan/frequent_names.h"
#include "scan/message.h"

typedef struct Overview {
    NameCounts features, labels; /* each with its number of samples */
    DroppedWords words;
    int64 id_bytes;
    int64 n_fractions; /* values below 1 but for 0, which no count can be */
    Shape shape;
    const char *shaped_by; /* the id of a sample of that shape, if there is one */
    SourceSize size;
    TextSample texts; /* if the request asks for it */
} Overview;

/* Whole samples, tidy and not weighted. */
typedef struct Subsample {
    int32 count;
    Sample *samples;
    const char **ids;
    LabelSet *labels; /* the count is NO_LABEL for an unlabelled sample */
    double *weights;
} Subsample;

typedef struct FeatureCounts {
    /* By feature. */
    double *counts;         /* of samples */
    const char **spellings; /* NULL where the name will do */
    double *leads;          /* by how many samples that spelling is ahead of the others */
    double *largest;        /* magnitude */

    Subsample drawn;
} FeatureCounts;

typedef struct Summary {
    Frame frame;
    int64 n_samples, n_empty_samples, n_nonzeros;
    double total_weight;
    double least_weight; /* above 0; infinity if there is none */

    /* A stage fills one of these. For classes, the sums' strengths are the classes' sizes. */
    Overview overview;
    FeatureCounts counting;
    Sums sums;
} Summary;
