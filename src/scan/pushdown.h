/* postgres_fdw silently fetches all rows for an aggregate that it cannot send. This tells why. */
#pragma once

#include "input/layout.h"
#include "input/source.h"

/* Warns if the query of a scan would fetch rows, or would have its shards take turns. */
void check_pushdown(const Source *query, const Layout *layout);

#define TERMS_REMEDY "A term table is summed in one process. Store each sample as one jsonb object."
