/* The methods, the kinds of samples and the options, with the one table that defines them. */
#ifndef NNMF_OPTIONS_H
#define NNMF_OPTIONS_H

#include "core/data/objective.h"
#include "nodes/pg_list.h"
#include "utils/jsonb.h"

/* Stored models hold these numbers, so new members go at the end. */
typedef enum MethodId {
    METHOD_NONE, /* a basis that was given, not fitted */
    METHOD_HALS,
    METHOD_ANLS,
    METHOD_MU,
    METHOD_ONMF_L,
    METHOD_ONMF_R,
    METHOD_CENTROID,
    METHOD_GANMF,
    N_METHODS
} MethodId;

typedef enum Kind { KIND_DENSE, KIND_SPARSE, KIND_DOCUMENT, N_KINDS } Kind;

typedef enum Negatives { NEGATIVES_ERROR, NEGATIVES_CLIP, NEGATIVES_ALLOW } Negatives;

typedef enum Missing { MISSING_ERROR, MISSING_IGNORE, MISSING_ABSENT } Missing;
typedef enum Weighting { WEIGHTING_NONE, WEIGHTING_TFIDF, WEIGHTING_LOG_TFIDF } Weighting;

typedef enum SampleWeighting { SAMPLES_UNWEIGHTED, SAMPLES_NCW } SampleWeighting;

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
    OPTION_LANGUAGE,
    OPTION_STOP_WORDS,
    OPTION_NGRAMS,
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

/* A choice is an int that holds its enum. */
typedef struct Options {
    MethodId method;
    Kind kind;
    bool labelled;
    uint64 given; /* BIT(OptionId) for those that are not defaults */

    int64 seed;
    int init; /* Start */
    double tolerance;
    int64 max_iterations;
    int64 restarts;
    bool verbose;
    int negatives;
    int missing;
    int weighting;
    int sample_weighting;
    const char *language; /* strings are in the database's encoding */
    List *stop_words;
    int64 ngrams;
    int64 min_df;
    double max_df;
    int64 max_features; /* 0 for no limit */
    int loss;           /* Loss */
    double l1_basis, l1_scores, l2_scores;
    int64 population;
    int64 generations;
    int scheme; /* Scheme */
    int64 neighbors;
    int metric; /* Metric */
    int execution;
    const char *shard; /* NULL for none */
} Options;

typedef enum OptionType {
    TYPE_INTEGER,
    TYPE_NUMBER,
    TYPE_BOOLEAN,
    TYPE_CHOICE,
    TYPE_STRING,
    TYPE_STRINGS
} OptionType;

typedef struct OptionSpec {
    const char *name;
    size_t offset;
    OptionType type;
    bool needs_labels;
    double minimum, maximum;
    const char *const *choices; /* ends in NULL */
    uint64 methods, kinds;      /* where it applies */

    const char *default_value, *description;
} OptionSpec;

extern const OptionSpec option_specs[N_OPTIONS];
extern const char *const method_names[N_METHODS + 1];
extern const char *const kind_names[N_KINDS];

static inline bool option_is_given(const Options *options, OptionId id)
{
    return options->given & BIT(id);
}

MethodId method_by_name(const char *name);

/* Checks an object of options, which may be NULL, and fills in the defaults. */
Options options_resolve(Jsonb *object, MethodId method, Kind kind, bool labelled);

/* The option shard, or NULL. A source's kind depends on it, and the other options on that. */
const char *options_shard(Jsonb *object);

/* Those of the fit in memory that a scan starts from. */
Options options_for_start(const Options *options);

bool options_are_multiplicative(const Options *options);
Objective options_objective(const Options *options);

/* The error for two things that are each valid, but not together. */
void refuse_together(const char *one, const char *other, const char *hint);

/* For the functions that must hold the samples. */
void require_memory_execution(const Options *options, const char *function);

/* Refuses a count of 0 for a method that has no centroids to fall back on. */
void check_neighbors(int64 neighbors, MethodId method);

/* The changes override the base, and a JSON null removes an option. Either may be NULL. */
Jsonb *options_merge(Jsonb *base, Jsonb *changes);

/* Fills in the defaults that depend on the data. */
void options_settle(Options *options, int64 n_samples, bool labelled);

/* A JSON object of those among wanted that apply and that a model stores, in a canonical form. */
char *options_to_json(const Options *options, uint64 wanted);

/* One of a model's JSON strings. */
Jsonb *parse_stored_json(const char *json);

char *json_string(const JsonbValue *value);

/* NaN for what is no number. */
double json_number(const JsonbValue *value);

/* The position of a name among the choices. Raises an error that lists them. */
int choice_by_name(const char *what, const char *const *choices, const char *name);

/* The candidate that the name is probably a slip for, or NULL. */
const char *nearest_name(const char *name, const char *const *candidates, int count);

#endif
