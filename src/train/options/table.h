/* What each option is: its type, its range, its defaults, and the data that it applies to. */
#pragma once

#include "model/methods.h"

typedef enum OptionType {
    TYPE_INTEGER,
    TYPE_NUMBER,
    TYPE_BOOLEAN,
    TYPE_CHOICE,
    TYPE_STRING,
    TYPE_STRINGS,
    TYPE_TOPICS,
    TYPE_COMPONENTS
} OptionType;

/* Of an option's defaults, the last whose condition holds wins, or else the one that has none. */
typedef struct Default {
    const char *value;
    bool (*condition)(const Options *options);
    const char *prose; /* its part of default_value in nnmf.options; %s is the value */
} Default;

#define MAX_DEFAULTS 8

typedef struct OptionSpec {
    const char *name;
    size_t offset;
    OptionType type;

    double minimum, maximum;
    const char *const *choices; /* ends in NULL */
    uint64 not_for;             /* BIT(Kind) for the kinds of data that it does not apply to */
    Default defaults[MAX_DEFAULTS];
    const char *description;
} OptionSpec;

extern const OptionSpec option_specs[N_OPTIONS];

static inline void *option_field(const Options *options, OptionId id)
{
    return (char *)options + option_specs[id].offset;
}

/* Sets every option that is not given. */
void options_fill_defaults(Options *options);

/* Returns NULL for an option that has no default. */
const char *describe_defaults(const OptionSpec *spec);
