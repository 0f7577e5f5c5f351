/* The query that makes a pass over a source. PostgreSQL decides where its aggregate runs. */
#pragma once

#include "input/layout.h"
#include "input/source.h"
#include "scan/request.h"
#include "scan/scanner.h"
#include "scan/summary.h"

typedef struct PassQuery {
    Source *source;
    bool is_term_table;
    bool by_shard;
    Request request; /* with what all passes share */
    KeptWords words;
    int n_passes;
} PassQuery;

PassQuery pass_query_prepare(const Source *source, const Layout *layout, const Rules *rules,
                             int64 seed);

/* The result is in the job's memory. */
Summary pass_query_run(PassQuery *scan, Job *job, Request request);
