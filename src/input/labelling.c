#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "input/labelling.h"
#include "util/utf8.h"

#include "lib/qunique.h"

/* A label as its bytes came. */
typedef struct GivenLabel {
    const char *name;
    int32 label;
    int64 uses;
} GivenLabel;

struct Labelling {
    Keys *keys; /* number the given labels, so that each is looked at once */
    GivenLabel *given;
    int64_t room;
    Arena copies;
    LabelNames *labels;
    Interner *sets; /* of the labels' numbers; NULL if each label is a class */
};

Labelling *labelling_create(Runtime *runtime, const Layout *layout)
{
    Labelling *self = ALLOCATE(runtime, Labelling, 1);

    self->keys = keys_create(runtime, label_type(layout));
    self->labels = label_names_create(runtime, layout->label_equality, NULL, 0);
    self->sets = layout->has_label_sets ? interner_create(runtime, 0) : NULL;
    return self;
}

static int32 add_label(Labelling *self, Datum value)
{
    int32 number = keys_add(self->keys, value);

    RESERVE(self->keys->runtime, self->given, self->room, number + 1);

    GivenLabel *given = &self->given[number];

    if (given->uses++ == 0) {
        const char *name = to_utf8(keys_describe(self->keys, number));

        given->name = arena_copy_string(self->keys->runtime, &self->copies, name, strlen(name));
        given->label = label_names_add(self->labels, name, 0);
    }
    return given->label;
}

static SortedKeys sort_labels(const Labelling *self)
{
    for (int32 number = 0; number < interner_count(self->keys->interner); number++)
        (void)label_names_add(self->labels, self->given[number].name, self->given[number].uses);
    return keys_sort_spelled(self->keys->runtime, label_names_list(self->labels),
                             label_names_count(self->labels), self->keys->type);
}

static int compare_numbers(const void *a, const void *b)
{
    return *(const int32 *)a - *(const int32 *)b;
}

/* Sorts the numbers in place, and drops repeats. */
static LabelSet as_set(int32 *numbers, int32 count)
{
    qsort(numbers, count, sizeof(int32), compare_numbers);
    return (LabelSet){(int32)qunique(numbers, count, sizeof(int32), compare_numbers), numbers};
}

/* An outer join and array_agg() give {NULL} for none, so a NULL member is no label. */
int32 labelling_add(Labelling *labelling, Datum value)
{
    if (!labelling->sets)
        return add_label(labelling, value);

    ArrayType *array = DatumGetArrayTypeP(value);
    ArrayIterator iterator = array_create_iterator(array, 0, NULL);
    int32 *numbers = palloc(sizeof(int32) * ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array))),
          count = 0;
    Datum member;

    for (bool is_null; array_iterate(iterator, &member, &is_null);) {
        numbers[count] = is_null ? NO_LABEL : add_label(labelling, member);
        count += numbers[count] != NO_LABEL;
        CHECK_FOR_INTERRUPTS();
    }

    LabelSet set = as_set(numbers, count);

    return interner_add(labelling->sets, (char *)numbers, (int32)sizeof(int32) * set.count);
}

static LabelSet copy_set(const Labelling *labelling, int32 number, int32 *members)
{
    int32 bytes = interner_key_length(labelling->sets, number);

    return (LabelSet){bytes / (int32)sizeof(int32),
                      memcpy(members, interner_key(labelling->sets, number), bytes)};
}

const char *labelling_describe(const Labelling *labelling, int32 class_number)
{
    if (!labelling->sets)
        return from_utf8(label_names_list(labelling->labels)[class_number]);

    SortedKeys labels = sort_labels(labelling);
    LabelSet set = copy_set(labelling, class_number,
                            palloc(interner_key_length(labelling->sets, class_number)));

    for (int32 i = 0; i < set.count; i++)
        set.members[i] = labels.positions[set.members[i]];
    return from_utf8(label_set_name(labels.names, as_set(set.members, set.count)));
}

typedef struct NumberedSet {
    LabelSet set;
    int32 arrival;
} NumberedSet;

static int compare_sets(const NumberedSet *a, const NumberedSet *b)
{
    for (int32 i = 0; i < Min(a->set.count, b->set.count); i++)
        if (a->set.members[i] != b->set.members[i])
            return a->set.members[i] - b->set.members[i];
    return a->set.count - b->set.count;
}

#define ST_SORT sort_sets
#define ST_ELEMENT_TYPE NumberedSet
#define ST_COMPARE(a, b) compare_sets(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"
#include "util/arena.h"

/* Numbers the distinct sets by their members, and returns the final number of each. */
static int32 *order_sets(const Labelling *labelling, const int32 *positions, Dataset *dataset)
{
    Runtime *runtime = labelling->keys->runtime;
    int32 count = interner_count(labelling->sets), *classes = ALLOCATE(runtime, int32, count);
    NumberedSet *sets = ALLOCATE(runtime, NumberedSet, count);
    Arena members = {0}; /* lives as long as the runtime */

    for (int32 number = 0; number < count; number++) {
        LabelSet set =
            copy_set(labelling, number,
                     arena_take(runtime, &members, interner_key_length(labelling->sets, number)));

        for (int32 i = 0; i < set.count; i++)
            set.members[i] = positions[set.members[i]];
        sets[number] = (NumberedSet){as_set(set.members, set.count), number};
        CHECK_FOR_INTERRUPTS();
    }
    sort_sets(sets, count);
    dataset->label_sets = ALLOCATE(runtime, LabelSet, count);
    for (int32 i = 0; i < count; i++) {
        if (i == 0 || compare_sets(&sets[i - 1], &sets[i]) != 0)
            dataset->label_sets[dataset->n_label_sets++] = sets[i].set;
        classes[sets[i].arrival] = dataset->n_label_sets - 1;
    }
    RELEASE(runtime, sets);
    RELEASE(runtime, positions);
    interner_release(labelling->sets);
    return classes;
}

int32 *labelling_end(const Labelling *labelling, Dataset *dataset)
{
    SortedKeys labels = sort_labels(labelling);
    int32 *classes =
        labelling->sets ? order_sets(labelling, labels.positions, dataset) : labels.positions;

    dataset->label_names = labels.names;
    dataset->n_labels = labels.count;
    keys_release(labelling->keys);
    return classes;
}

const char *label_set_name(const char *const *names, LabelSet set)
{
    Datum *members = palloc(sizeof(Datum) * set.count);

    for (int32 i = 0; i < set.count; i++)
        members[i] = utf8_to_text(names[set.members[i]]);
    return to_utf8(OidOutputFunctionCall(
        F_ARRAY_OUT,
        PointerGetDatum(construct_array(members, set.count, TEXTOID, -1, false, TYPALIGN_INT))));
}

const char *class_name(const Dataset *dataset, int32 class_number)
{
    return dataset->label_sets
               ? label_set_name(dataset->label_names, dataset->label_sets[class_number])
               : dataset->label_names[class_number];
}
