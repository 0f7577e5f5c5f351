/* A look at some of a source's rows, since a scan must settle its rules before it reads all. */
#pragma once

#include "input/dataset.h"
#include "input/layout.h"
#include "input/source.h"

/*
 * Reads a bounded sample into the job's memory. It depends on the ids, and not on their order. It
 * is empty if the rows are on shards.
 */
Dataset read_survey(Job *job, const Source *source, const Layout *layout, const Rules *rules);

/* Whether a lone array has a negative value in any of the first rows, as every embedding has. */
bool has_negatives(const Source *source, const Layout *layout);
