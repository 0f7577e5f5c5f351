/* The options of a fit. table.c defines them, and the table of methods says who takes them. */
#pragma once

#include "input/weighting.h"
#include "nodes/pg_list.h"

typedef enum SampleWeighting { SAMPLES_UNWEIGHTED, SAMPLES_NCW } SampleWeighting;
typedef enum ClassWeight { CLASSES_UNWEIGHTED, CLASSES_BALANCED } ClassWeight;
typedef enum Execution { EXECUTION_MEMORY, EXECUTION_SCAN } Execution;

typedef enum OptionId {
    OPTION_SEED,
    OPTION_INIT,
    OPTION_TOLERANCE,
    OPTION_MAX_ITERATIONS,
    OPTION_RESTARTS,
    OPTION_VERBOSE,
    OPTION_NEGATIVES,
    OPTION_MISSING,
    OPTION_WEIGHTING,
    OPTION_SAMPLE_WEIGHTING,
    OPTION_SAMPLE_WEIGHT,
    OPTION_CLASS_WEIGHT,
    OPTION_REGULARIZATION,
    OPTION_SEED_WORDS,
    OPTION_FIXED,
    OPTION_DECAY,
    OPTION_MIN_SAMPLES,
    OPTION_CATEGORIES,
    OPTION_LANGUAGE,
    OPTION_BOILERPLATE,
    OPTION_STOP_WORDS,
    OPTION_KEEP_WORDS,
    OPTION_KEEP_STOP_WORDS,
    OPTION_KEEP_ADDRESSES,
    OPTION_NGRAMS,
    OPTION_PIECES,
    OPTION_MIN_DF,
    OPTION_MAX_DF,
    OPTION_MAX_FEATURES,
    OPTION_LOSS,
    OPTION_L1_BASIS,
    OPTION_L1_SCORES,
    OPTION_L2_SCORES,
    OPTION_POPULATION,
    OPTION_GENERATIONS,
    OPTION_SCHEME,
    OPTION_NEIGHBORS,
    OPTION_METRIC,
    OPTION_EXECUTION,
    OPTION_SHARD,
    N_OPTIONS
} OptionId;

#define BIT(number) (UINT64CONST(1) << (number))

/* A component that is asked for by name. */
typedef struct Topic {
    const char *name;
    Strings words;
} Topic;

typedef struct Topics {
    int32 count;
    Topic *items; /* in the order of the names' bytes */
} Topics;

/* A choice is an int32 that holds its enum. */
typedef struct Options {
    const MethodSpec *method;
    int rank;        /* as it was given or follows from seed_words, until the data has settled it */
    bool lacks_rank; /* the call has given none */
    bool finds_rank; /* so it comes from the data, or grows from that of an earlier model */
    bool labelled;
    bool is_fold;       /* of a cross-validation, which may lack what the whole source has */
    int64 n_samples;    /* 0 until the source has been read */
    double total_count; /* of those samples by their weights, where the lightest counts 1 */

    uint64 given; /* BIT(OptionId) for those that are not defaults */

    uint64 found; /* the same for those that the data has decided */
    Rules rules;
    Pruning pruning;
    Topics seed_words;
    Strings keep_words; /* as they were given; the rules have the seed words too */
    List *fixed;        /* of distinct numbers, ascending */
    int64 seed, min_samples, max_iterations, restarts, population, generations;
    int32 weighting, init, sample_weighting, class_weight, scheme, execution;
    double tolerance, regularization, decay;
    bool verbose;
} Options;

static inline bool option_is_given(const Options *options, OptionId id)
{
    return options->given & BIT(id);
}

static inline bool option_is_settled(const Options *options, OptionId id)
{
    return (options->given | options->found) & BIT(id);
}

/* The method whose steps a fit takes. It differs for a genetic search with rows as genes. */
static inline const MethodSpec *local_method(const Options *options)
{
    return options->scheme == SCHEME_ROWS ? options->method->by_rows : options->method;
}

/* Has only the options that are given, and checks only their values. The object may be NULL. */
Options options_parse(Jsonb *object);

/* Checks parsed options against a method, an input and each other, and fills in the defaults. */
void options_resolve(Runtime *runtime, Options *options, const MethodSpec *method,
                     InputBlocks input, bool labelled);

/* Fills in the defaults that depend on the data, once that has been read. */
void options_settle(Options *options, int64 n_samples, double total_count, bool labelled);

/* A user cannot lower a router's rank, so max_features is by default what its model can hold. */
void options_limit_features(Options *options, int32 n_labels, int32 n_features);

/* The changes override the base, and a JSON null removes an option. Either may be NULL. */
Jsonb *options_merge(Jsonb *base, Jsonb *changes);

/* Returns those among wanted that apply and that a model stores, as canonical JSON in UTF-8. */
char *options_to_json(const Options *options, uint64 wanted);

/* Returns stored options with one of them as it is in these. */
const char *options_replace(const char *json, const Options *options, OptionId id);
