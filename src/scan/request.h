/* What a pass asks of every process that reads a part of the source. All strings are UTF-8. */
#pragma once

#include "core/fit/sums.h"
#include "scan/message.h"

typedef struct Request {
    Frame frame;
    Rules rules;
    int64 seed;
    int32 label_equality;
    bool has_label_sets;
    bool samples_texts; /* for an overview whose rules are only a guess */
    int32 n_columns;
    const char **column_names; /* of the values that come with each row */

    const char **feature_names; /* NULL for positions; number columns come as one array */
    const char **label_names;
    double *
        fractions; /* to draw in a counting pass: of the unlabelled samples, then of each label's */

    /* For the stages that return sums. */
    double *idf;      /* may be NULL */
    double held_part; /* of the samples, which count as unlabelled */

    /* For the stages that score. The first family's model scores, and the second adds up. */
    const Family *family, *adder;
    PackedBasis basis;
    void *state; /* it is sent only if scoring needs it */
    Summing summing;
} Request;

/* Both set the frame's checksum. A decoded request points into the message. */
bytea *request_encode(Runtime *runtime, Request *request);
Request request_decode(Runtime *runtime, const bytea *message);
