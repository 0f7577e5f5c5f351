/* Reads the days, groups and measures of a source's samples. */
#pragma once

#include "input/dataset.h"

typedef struct FacetReader FacetReader;

/* Returns NULL if the layout has no facet. */
FacetReader *facet_reader_create(Runtime *runtime, const Layout *layout);

/* Of a term table's rows, the earliest day counts. They must agree on the group and the measure. */
void facet_reader_add(FacetReader *self, Origin origin, const Datum *values, const bool *nulls);

/* Each sample goes to the position of its id. */
void facet_reader_end(const FacetReader *self, const int32 *positions, Dataset *dataset);
