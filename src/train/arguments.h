/* The arguments that every function that fits has, and the plan that follows from them. */
#pragma once

#include "train/requirements.h"

/* The arguments rank, method and options. */
typedef struct FitArguments {
    bool has_rank;
    int32 rank;
    const char *method; /* these two may be NULL */
    Jsonb *options;
} FitArguments;

/* The arguments that would fit a model like this one. A known basis is a start for hals. */
FitArguments arguments_of_model(const Model *model);

void check_rank_argument(const FitArguments *arguments, const MethodSpec *method);

/* All that is known of a fit before a row is read. */
typedef struct FitPlan {
    Options options;
    Layout layout;
} FitPlan;

/* Parses the options, and finds what the source's columns mean. The options are not yet resolved.
 */
FitPlan plan_begin(const Source *source, const FitArguments *arguments);

/* Chooses the method, fills in the defaults, and refuses what does not go together. */
void plan_resolve(Runtime *runtime, FitPlan *plan, FitArguments arguments, bool has_labels);

/* Both steps, for a fit that takes the source as it is. */
FitPlan plan_fit(const Source *source, const FitArguments *arguments);

/* The plan of from_basis. The options may be NULL. */
FitPlan plan_given_basis(const Source *source, Jsonb *options);
