/* The arguments that every function that fits has, and their checks. */
#pragma once

#include "model/methods.h"

/* The arguments rank, method and options. */
typedef struct FitArguments {
    bool has_rank;
    int32 rank;
    const char *method; /* these two may be NULL */
    Jsonb *options;
} FitArguments;

/* The arguments that would fit a model like this one. A known basis is a start for hals. */
FitArguments arguments_of_model(const Model *model);

/* Without a rank, each name in seed_words is one component. */
FitArguments with_default_rank(FitArguments arguments);

void check_rank_argument(const FitArguments *arguments, const MethodSpec *method);
void check_rank_limit(int64 rank);

/* Checks all that can be checked before the data is read, and qualifies the language. */
Options resolve_fit(Runtime *runtime, const FitArguments *arguments, Kind kind,
                    bool has_label_column);

Layout layout_for_fit(const Source *source, const FitArguments *arguments);

/* Whether an array of labels is a set of them. If so, it refuses the options that sets cannot have.
 */
bool has_label_sets(const Options *options, const Layout *layout);

/* Does what resolve_fit does, and also checks the options against the columns. */
Options resolve_for_layout(Runtime *runtime, const FitArguments *arguments, const Layout *layout);

void resolve_language(Runtime *runtime, Options *options);
void refuse_no_labels(const char *what_needs_them);
