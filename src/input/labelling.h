/* The labels of a source's samples, while it is being read. */
#pragma once

#include "input/dataset.h"

typedef struct Labelling Labelling;

Labelling *labelling_create(Runtime *runtime, const Layout *layout);

/* Returns the number of the class, in the order of arrival, or NO_LABEL for a blank label. */
int32 labelling_add(Labelling *labelling, Datum value);

/* For messages, in the database's encoding. */
const char *labelling_describe(const Labelling *labelling, int32 class_number);

/*
 * Gives the dataset its labels in order, and returns the final number of each class. Sets are
 * numbered by their members, so that the order of the rows makes no difference.
 */
int32 *labelling_end(const Labelling *labelling, Dataset *dataset);

/* A label, or a set of them as an array of text. Both are UTF-8, and may be palloc'd. */
const char *class_name(const Dataset *dataset, int32 class_number);
const char *label_set_name(const char *const *names, LabelSet set);
