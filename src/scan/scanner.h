/* Answers a request: reads rows a batch at a time, as a fit in memory does, and adds them up. */
#ifndef NNMF_SCANNER_H
#define NNMF_SCANNER_H

#include "scan/accumulator.h"

typedef struct Scanner Scanner;

/* The types are those of a row's values. It lasts as long as the job. */
Scanner *scanner_create(Job *job, const bytea *request, const Oid *types, int n_types);

/* The rows of a term table must come grouped by id. */
void scanner_add(void *scanner, const Datum *values, const bool *nulls);

/* Of all rows so far. */
Accumulator *scanner_finish(Scanner *scanner);

#endif
