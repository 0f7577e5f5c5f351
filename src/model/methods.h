/* The table of methods. A method is a family, with a solver and the options that suit it. */
#pragma once

#include "core/fit/family.h"
#include "model/blocks.h"

/* Options that methods take together. Those that say how samples are read are in no group. */
typedef enum OptionGroup {
    TAKES_SAMPLES = 1 << 0, /* it learns from them, so it has a seed and a back end */
    TAKES_STOPPING = 1 << 1,
    TAKES_STARTS = 1 << 2,
    TAKES_NCW = 1 << 3,
    TAKES_MISSING = 1 << 4,
    TAKES_LOSS = 1 << 5,
    TAKES_PENALTIES = 1 << 6,
    TAKES_WEIGHTS = 1 << 7,
    TAKES_SHARDS = 1 << 8,
    TAKES_DECAY = 1 << 9,
    TAKES_STEERING = 1 << 10,
    TAKES_BREEDING = 1 << 11,
    TAKES_COSTS = 1 << 12,
    TAKES_RIDGE = 1 << 13,
} OptionGroup;

typedef struct MethodSpec {
    const char *name;
    const Family *family;
    uint32 takes;                    /* its OptionGroups */
    const Method *solvers[N_LOSSES]; /* by Loss, if it descends or starts from a descent */
    /* Optional: names of options, each followed by this method's own default. It ends in NULL. */
    const char *const *defaults;
    const struct MethodSpec *by_rows; /* takes its steps if rows are the genes of its search */
} MethodSpec;

/* The list lacks the method of from_basis, which fits nothing and cannot be asked for by name. */
extern const MethodSpec methods[], given_basis;
extern const int n_methods;

/* For a name that a user gave. An unknown one raises an error that lists the methods. */
const MethodSpec *method_by_name(const char *name);

/* For the name in a stored model. Returns NULL if it is unknown. */
const MethodSpec *stored_method(const char *name);

/* What a call that names no method is taken to want, and the method for that. */
typedef enum Purpose { FOR_FACTORS, FOR_TOPICS, FOR_ROUTER, FOR_NEIGHBORS } Purpose;

const MethodSpec *default_method(Purpose purpose);

/* For hints: the methods whose family has this entry, as in "hals, centroid or mixture". */
#define METHODS_WITH(entry) list_methods_with(offsetof(Family, entry))
const char *list_methods_with(size_t entry);

static inline bool family_takes(const Family *family, Kind kind)
{
    return kind < N_FIRST_KINDS ||
           (kind == KIND_EMBEDDING ? family->takes_embedding : family->takes_any_column);
}
