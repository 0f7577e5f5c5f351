/* Answers a request: reads rows a batch at a time, as a fit in memory does, and adds them up. */
#pragma once

#include "scan/accumulator.h"

typedef struct Scanner Scanner;

/* The executor may hold many aggregates at once, so all scans of a process share one limit. */
void join_scan_budget(Job *job);

/* The types are those of a row's values. It lasts as long as the job. */
Scanner *scanner_create(Job *job, const bytea *request, const Oid *types, int n_types);

/* The rows of a term table must come grouped by id. */
void scanner_add(void *scanner, const Datum *values, const bool *nulls);

/* Ends the open batch, and returns the total of all rows so far. */
Accumulator *scanner_finish(Scanner *scanner);
