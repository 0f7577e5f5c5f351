#include "postgres.h"

#include "miscadmin.h"

#include "input/column_reader.h"
#include "input/known_features.h"
#include "input/numbers.h"
#include "input/tidy.h"
#include "input/weighting.h"

#define ENTRIES_AT_ONCE 64

KnownFeatures known_features_create(Runtime *runtime, const Rules *rules, const char **names,
                                    int32 count, double *idf)
{
    return (KnownFeatures){.count = count,
                           .names = names,
                           .index = name_index_create(runtime, names, names ? count : 0),
                           .weights = known_weights(runtime, rules, names, count, idf)};
}

/* Looks up each entry of one sample, which has far fewer of them than the vocabulary has names. */
static void match_entries(Sample *sample, const Interner *names, const NameIndex *known,
                          const TextRules *text)
{
    for (int32 first = 0; first < sample->count; first += ENTRIES_AT_ONCE) {
        Entry *entries = sample->entries + first;
        int32 count = Min(ENTRIES_AT_ONCE, sample->count - first), found[ENTRIES_AT_ONCE];
        const char *group[ENTRIES_AT_ONCE];

        for (int i = 0; i < count; i++)
            __builtin_prefetch(group[i] = interner_key(names, entries[i].index));
        name_index_find_all(known, group, count, found);
        for (int i = 0; i < count; i++) {
            entries[i].index = found[i];
            if (found[i] == NOT_FOUND && is_word(text, group[i]))
                sample->unknown += occurrences(entries[i].value);
        }
        CHECK_FOR_INTERRUPTS();
    }
}

/* Looks up each distinct feature of a batch once. */
static void match_numbers(Runtime *runtime, Dataset *dataset, const NameIndex *known,
                          const Rules *rules)
{
    const Interner *names = dataset->unsorted_names;
    int32 count = names ? interner_count(names) : dataset->n_feature_numbers;
    const int32 *given = dataset->feature_numbers;
    int32 *numbers = given ? dataset->feature_numbers : ALLOCATE(runtime, int32, count);
    bool *is_new_word = ALLOCATE(runtime, bool, count);

    for (int32 i = 0; i < count; i++) {
        const char *name =
            names ? interner_key(names, i) : dataset->feature_names[given ? given[i] : i];

        numbers[i] = name_index_find(known, name);
        is_new_word[i] = numbers[i] == NOT_FOUND && is_word(&rules->text, name) &&
                         !block_of_value(&rules->input, name);
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 j = 0; j < dataset->matrix.n_samples; j++) {
        Sample *sample = &dataset->matrix.samples[j];

        for (int32 i = 0; i < sample->count; i++)
            if (is_new_word[sample->entries[i].index])
                sample->unknown += occurrences(sample->entries[i].value);
        CHECK_FOR_INTERRUPTS();
    }
    RELEASE(runtime, is_new_word);
    dataset->feature_numbers = numbers;
}

void dataset_conform(Runtime *runtime, Dataset *dataset, const KnownFeatures *known,
                     const Rules *rules)
{
    Matrix *matrix = &dataset->matrix;
    bool is_done = dataset->state == DATASET_TIDY && dataset->feature_names == known->names;

    if (dataset->unsorted_names && matrix->n_samples == 1)
        match_entries(matrix->samples, dataset->unsorted_names, &known->index, &rules->text);
    else if (!matrix->dense && !is_done)
        match_numbers(runtime, dataset, &known->index, rules);
    dataset->unsorted_names = NULL;
    dataset->feature_names = known->names;
    matrix->n_features = known->count;
    if (dataset->named_values)
        dataset_match_values(runtime, dataset, &known->index);
    if (!is_done || dataset->state == DATASET_READ) {
        dataset->state = DATASET_READ;
        dataset_tidy(runtime, dataset, rules);
    }
    matrix_apply_weights(runtime, matrix, &known->weights);
    dataset->state = known->weights.idf ? DATASET_WEIGHTED : DATASET_TIDY;
}
