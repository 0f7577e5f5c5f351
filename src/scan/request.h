/* What a pass asks of every process that reads a part of the source. All strings are UTF-8. */
#pragma once

#include "core/solve/steering.h"
#include "scan/message.h"

typedef struct Request {
    Frame frame;
    Rules rules;
    int64 seed;
    int32 n_columns;
    const char **column_names; /* of the values that come with each row */

    const char **feature_names; /* NULL for positions; number columns come as one array */
    const char **label_names;
    double *
        fractions; /* to draw in a counting pass: of the unlabelled samples, then of each label's */

    /* For the stages that return sums. */
    double *idf;    /* may be NULL */
    double *totals; /* these two as in Scaling */
    double unit;
    PackedBasis basis;
    Steering steering; /* of a mixture; only its seeds are sent */
} Request;

/* Both set the frame's checksum. A decoded request points into the message. */
bytea *request_encode(Runtime *runtime, Request *request);
Request request_decode(Runtime *runtime, const bytea *message);
