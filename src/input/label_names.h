/* Numbers labels as people type them, so that one label does not become several. */
#pragma once

#include "core/runtime.h"
#include "util/interner.h"

/* What becomes of two labels that differ only in case. Spaces around a label never count. */
typedef enum LabelEquality {
    CASE_REFUSED, /* they may be a slip, so they are an error */
    CASE_COUNTS,  /* for COLLATE "C", and for types that are no strings */
    CASE_IGNORED, /* for citext */
    N_LABEL_EQUALITIES
} LabelEquality;

typedef struct LabelNames LabelNames;

/* The known names, which are UTF-8 like all others, keep their numbers however alike they are. */
LabelNames *label_names_create(Runtime *runtime, LabelEquality equality, const char *const *known,
                               int32 n_known);

/* Counts so many uses of a spelling, and returns its label's number, or NO_LABEL for a blank one.
 */
int32 label_names_add(LabelNames *self, const char *name, int64 uses);

int32 label_names_count(const LabelNames *self);

/* Each label's commonest spelling. */
const char **label_names_list(const LabelNames *self);

/* A name without the spaces around it, and in one form of those that look the same. */
Span tidy_name(const char *given);
