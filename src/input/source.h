/* A source is one read-only query or the name of a table, run with the caller's rights. */
#pragma once

#include "executor/spi.h"

#include "host/job.h"

typedef struct Source {
    Job *job;
    SPIPlanPtr plan;
    TupleDesc columns;
    const char *statement; /* without its semicolon, so that it can be a subquery */
} Source;

/* What it pallocs is freed after the row. */
typedef void (*RowHandler)(void *argument, const Datum *values, const bool *nulls);

/* Parses and checks the source. It stays valid until the job ends. */
Source *source_prepare(Job *job, const char *source);

/* The OIDs of the tables and views that it names, or that those views do. */
List *source_tables(const Source *source);

/* Plans it, which also locks the partitions that it reads. */
PlannedStmt *source_plan(const Source *source);

/* A query of our own over a source, with one parameter of type bytea if it wants one. */
Source *source_derive(Job *job, const char *query);

/* The parameter is NULL unless the source is derived. */
void source_scan(const Source *source, const bytea *parameter, RowHandler handler, void *argument);
