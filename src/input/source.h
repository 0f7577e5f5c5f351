/* A source is one read-only query or the name of a table, run with the caller's rights. */
#pragma once

#include "executor/spi.h"

#include "host/job.h"

typedef struct Source {
    Job *job;
    SPIPlanPtr plan;
    TupleDesc columns;
    const char *statement; /* without its semicolon, so that it can be a subquery */
    bool is_stopped;       /* a handler may set this to get no more rows */
} Source;

/* What it pallocs is freed after the row. */
typedef void (*RowHandler)(void *argument, const Datum *values, const bool *nulls);

/* Parses and checks the source. It stays valid until the job ends. */
Source *source_prepare(Job *job, const char *source);

/* The OIDs of the tables and views that it names, or that those views do. */
List *source_tables(const Source *source);

/* Plans it, which also locks the partitions that it reads. */
PlannedStmt *source_plan(const Source *source);

/*
 * Waits for the source's tables. To the statement's snapshot, one that was truncated and reloaded
 * meanwhile looks empty. Under READ COMMITTED this then pushes a new snapshot, for the caller to
 * pop.
 */
void source_await_tables(const Source *source);

/*
 * A query of our own, with one parameter of type bytea if it wants one. A generic plan holds no
 * copy of the parameter, and serves every pass.
 */
Source *source_derive(Job *job, const char *query, bool is_generic);

/* The source as an item of a FROM clause, with the columns c0, c1, and so on. */
const char *source_subquery(const Source *source);

/* The ORDER BY clause for that, which brings the rows of each id together. */
const char *source_order_by_id(const Source *source);

/* The parameter is NULL unless the source is derived. */
void source_scan(const Source *source, const bytea *parameter, RowHandler handler, void *argument);

void require_same_columns(TupleDesc expected, TupleDesc columns);
