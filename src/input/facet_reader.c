#include "postgres.h"

#include "input/facet_reader.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/fmgrprotos.h"

#include "input/conversion.h"
#include "input/labelling.h"
#include "input/numbers.h"

struct FacetReader {
    Runtime *runtime;
    const Column *columns; /* by Facet */
    Labelling *groups;
    Facets *items; /* in the order of arrival */
    int32 count;
    int64_t room;
};

FacetReader *facet_reader_create(Runtime *runtime, const Layout *layout)
{
    const Column *columns = layout->facets;

    if (!has_column(columns[FACET_TIME]) && !has_column(columns[FACET_GROUP]) &&
        !has_column(columns[FACET_MEASURE]))
        return NULL;

    FacetReader *self = ALLOCATE(runtime, FacetReader, 1);

    *self = (FacetReader){runtime, columns};
    if (has_column(columns[FACET_GROUP]))
        self->groups = labelling_create(
            runtime, &(Layout){.label = columns[FACET_GROUP], .label_equality = CASE_IGNORED});
    return self;
}

static void refuse_two_values(Origin origin, Column column)
{
    const char *sample = describe_sample(origin);

    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
            errmsg("%s has two values in column \"%s\"", sample, column.name),
            errhint("Give all rows of a sample the same value, or NULL."));
}

static bool has_value(Column column, const bool *nulls)
{
    return has_column(column) && !nulls[column.index];
}

/* Groups go by their spelling, in which 1.0 would not be 1. */
static Datum plain_group(Datum value, Oid type)
{
    return type == NUMERICOID ? DirectFunctionCall1(numeric_trim_scale, value) : value;
}

void facet_reader_add(FacetReader *self, Origin origin, const Datum *values, const bool *nulls)
{
    const Column time = self->columns[FACET_TIME], by = self->columns[FACET_GROUP],
                 measured = self->columns[FACET_MEASURE];

    if (origin.number == self->count) {
        RESERVE(self->runtime, self->items, self->room, self->count + 1);
        self->items[self->count++] = (Facets){NAN, NAN, NO_LABEL};
    }

    Facets *own = &self->items[origin.number];
    int32 group = has_value(by, nulls)
                      ? labelling_add(self->groups, plain_group(values[by.index], by.type))
                      : NO_LABEL;
    double measure =
        has_value(measured, nulls) ? number_to_double(values[measured.index], measured.type) : NAN;

    if (has_value(time, nulls))
        own->day = fmin(own->day, as_day(values[time.index], time.type));
    if (group != NO_LABEL && own->group != NO_LABEL && group != own->group)
        refuse_two_values(origin, by);
    if (isfinite(measure) && !isnan(own->measure) && measure != own->measure)
        refuse_two_values(origin, measured);
    own->group = group != NO_LABEL ? group : own->group;
    own->measure = isfinite(measure) ? measure : own->measure;
}

void facet_reader_end(const FacetReader *self, const int32 *positions, Dataset *dataset)
{
    Dataset named = {0};
    const int32 *groups = self->groups ? labelling_end(self->groups, &named) : NULL;

    dataset->group_names = named.label_names;
    dataset->n_groups = named.n_labels;
    dataset->facets = ALLOCATE(self->runtime, Facets, dataset->matrix.n_samples);
    for (int32 number = 0; number < self->count; number++) {
        Facets *own = &dataset->facets[positions[number]];

        *own = self->items[number];
        own->group = groups && own->group != NO_LABEL ? groups[own->group] : NO_LABEL;
    }
}
