#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "input/faults.h"
#include "input/numbers.h"
#include "input/tidy.h"
#include "util/arena.h"

/* A longer sample is sorted on the backend's thread, where the sort can be cancelled. */
#define LONG_SAMPLE (1 << 20)

/* Repeats are ordered too, so that their sum does not depend on the order of the rows. */
static inline int compare_entries(const Entry *a, const Entry *b)
{
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;

    double left = a->value, right = b->value;

    return isnan(left) || isnan(right) ? !isnan(right) - !isnan(left)
                                       : (left > right) - (left < right);
}

#define ST_SORT sort_entries
#define ST_ELEMENT_TYPE Entry
#define ST_COMPARE(a, b) compare_entries(a, b)
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

#define ST_SORT sort_entries_cancellably
#define ST_ELEMENT_TYPE Entry
#define ST_COMPARE(a, b) compare_entries(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

typedef struct Tidying {
    const Runtime *runtime;
    const Dataset *dataset;
    double lowest;     /* of the values that are allowed */
    double least_size; /* of those that are not zero */
    bool clip;
    Missing missing;
    int32 first_faulty[MAX_THREADS]; /* sample, by worker */
} Tidying;

static inline double clipped(const Tidying *self, double value)
{
    return self->clip && value < 0 && isfinite(value) ? 0 : value;
}

/* Where NULLs are allowed, they are skipped as sum() skips them. */
static double add_repeat(const Tidying *self, double sum, double value)
{
    if (!is_unknown(sum) && !is_unknown(value))
        return sum + value;
    if (self->missing == MISSING_ERROR)
        return UNKNOWN_VALUE;
    return is_unknown(sum) ? value : sum;
}

/* Adds up the entries of each feature in a sorted sample, and drops those that come to nothing. */
static void merge_repeats(const Tidying *self, Sample *sample)
{
    int32 kept = 0;

    for (int32 i = 0; i < sample->count;) {
        sample_prefetch(sample, i);

        Entry entry = sample->entries[i++];

        while (i < sample->count && sample->entries[i].index == entry.index)
            entry.value = add_repeat(self, entry.value, sample->entries[i++].value);
        entry.value = clipped(self, entry.value);
        sample->entries[kept] = entry;
        kept += self->missing == MISSING_ABSENT ? !is_unknown(entry.value) : entry.value != 0;
    }
    sample->count = kept;
}

static int32 first_bad_value(const Tidying *self, const Sample *sample)
{
    double lowest = self->lowest, least_size = self->least_size;

    for (int32 i = 0; i < sample->count; i++) {
        double value = sample_value(sample, i);

        bool is_valid = value >= lowest && value <= MAX_MAGNITUDE &&
                        (least_size == 0 || value >= least_size || value == 0);

        if (!is_valid && (self->missing == MISSING_ERROR || !is_unknown(value)))
            return i;
    }
    return NOT_FOUND;
}

static void renumber_samples(void *argument, int64_t first, int64_t end, int worker)
{
    const Tidying *self = argument;
    const Dataset *dataset = self->dataset;

    for (int64_t j = first; j < end && !self->runtime->cancelled(); j++) {
        Sample *sample = &dataset->matrix.samples[j];

        sample_renumber(sample, dataset->feature_numbers);
        if (sample->count > 1 && sample->count <= LONG_SAMPLE)
            sort_entries(sample->entries, sample->count);
    }
}

static void screen_samples(void *argument, int64_t first, int64_t end, int worker)
{
    Tidying *self = argument;

    for (int64_t j = first; j < end; j++) {
        Sample *sample = &self->dataset->matrix.samples[j];

        if (sample->entries)
            merge_repeats(self, sample);
        for (int32 i = 0; self->clip && sample->values && i < sample->count; i++)
            sample->values[i] = clipped(self, sample->values[i]);
        if (j < self->first_faulty[worker] && first_bad_value(self, sample) != NOT_FOUND)
            self->first_faulty[worker] = (int32)j;
    }
}

static void refuse_sample(const Tidying *self, int32 j)
{
    const Dataset *dataset = self->dataset;
    const Sample *sample = &dataset->matrix.samples[j];
    int32 i = first_bad_value(self, sample), feature = sample_feature(sample, i);

    refuse_value(origin_of_id(dataset->ids ? dataset->ids[j] : NULL),
                 dataset->feature_names ? for_feature(dataset->feature_names[feature])
                                        : at_position(feature),
                 sample_value(sample, i));
}

/* Moves a sample's unknown values to gaps, if there is room for them, and returns how many. */
static int32 take_gaps(Sample *sample, Entry *gaps)
{
    int32 count = 0;

    for (int32 i = 0; i < sample->count; i++) {
        if (!is_unknown(sample_value(sample, i)))
            continue;
        if (gaps)
            gaps[count].index = sample_feature(sample, i);
        if (gaps && sample->values)
            sample->values[i] = 0;
        else if (gaps)
            sample->entries[i].index = NOT_FOUND;
        count++;
    }
    if (gaps && sample->entries)
        sample_renumber(sample, NULL);
    return count;
}

/* Moves the unknown values of all samples into the matrix's gaps. */
static void set_gaps_aside(Runtime *runtime, Matrix *matrix)
{
    Arena arena = {0}; /* lives as long as the runtime */

    for (int32 j = 0; j < matrix->n_samples; j++) {
        int32 count = take_gaps(&matrix->samples[j], NULL);

        if (count > 0) {
            matrix->gaps =
                matrix->gaps ? matrix->gaps : ALLOCATE(runtime, Sample, matrix->n_samples);
            matrix->gaps[j] =
                (Sample){arena_take(runtime, &arena, sizeof(Entry) * count), NULL, count};
            (void)take_gaps(&matrix->samples[j], matrix->gaps[j].entries);
        }
        CHECK_FOR_INTERRUPTS();
    }
}

void dataset_tidy(Runtime *runtime, Dataset *dataset, const Rules *rules)
{
    Matrix *matrix = &dataset->matrix;
    int32 faulty = matrix->n_samples;
    Tidying self = {
        .runtime = runtime,
        .dataset = dataset,
        .lowest = rules->negatives == NEGATIVES_ALLOW ? -MAX_MAGNITUDE : 0,
        .least_size = rules->input.items->weighting == WEIGHTING_LOG_TFIDF ? 1 : 0,
        .clip = rules->negatives == NEGATIVES_CLIP,
        .missing = rules->missing,
    };

    Assert(dataset->state == DATASET_READ && !dataset->unsorted_names);
    dataset->state = DATASET_TIDY;
    if (!matrix->dense) {
        runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 16),
                              renumber_samples, &self);
        for (int32 j = 0; j < matrix->n_samples; j++)
            if (matrix->samples[j].count > LONG_SAMPLE)
                sort_entries_cancellably(matrix->samples[j].entries, matrix->samples[j].count);
        dataset->feature_numbers = NULL;
    }

    for (int worker = 0; worker < runtime->workers; worker++)
        self.first_faulty[worker] = faulty;
    runtime->parallel_for(runtime, matrix->n_samples, matrix_grain(matrix, 2), screen_samples,
                          &self);
    for (int worker = 0; worker < runtime->workers; worker++)
        faulty = Min(faulty, self.first_faulty[worker]);
    if (faulty < matrix->n_samples)
        refuse_sample(&self, faulty);
    matrix->only_listed = rules->missing == MISSING_ABSENT && !matrix->dense;
    if (rules->missing != MISSING_ERROR && !matrix->only_listed)
        set_gaps_aside(runtime, matrix);
}
