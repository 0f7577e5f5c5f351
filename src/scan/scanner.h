/* Answers a request: reads rows a batch at a time, as a fit in memory does, and adds them up. */
#pragma once

#include "input/block_reader.h"
#include "scan/accumulator.h"

typedef struct Scanner Scanner;

/* The executor may hold many aggregates at once, so all scans of a process share one limit. */
void join_scan_budget(Job *job);

/*
 * The passes that add up one fit's samples all meet the same words. Scanners in the fit's own
 * process leave their vocabulary here, so that the next pass need not stem them again.
 */
typedef struct KeptWords {
    Job *owner;
    int64 room;           /* in bytes; 0 while there is no owner */
    const bytea *request; /* of the running pass */
    Vocabulary *vocabulary;
} KeptWords;

/* Sets the words of the pass that is to run, or NULL, and returns those that were set. */
KeptWords *scanners_keep_words(KeptWords *words);

/* The types are those of a row's values. It lasts as long as the job. */
Scanner *scanner_create(Job *job, const bytea *request, const Oid *types, int n_types);

/* The rows of a term table must come grouped by id. */
void scanner_add(void *scanner, const Datum *values, const bool *nulls);

/* Ends the open batch, and returns the total of all rows so far. */
Accumulator *scanner_finish(Scanner *scanner);
