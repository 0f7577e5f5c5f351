/* What each option is: its type, its range, its defaults, and the data that it applies to. */
#pragma once

#include "train/options/options.h"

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

/* Of an option's defaults, the last whose condition holds wins. A method's own wins over all. */
typedef struct Default {
    const char *value;
    bool (*condition)(const Options *options); /* NULL for the first */
} Default;

#define MAX_DEFAULTS 5

typedef struct OptionSpec {
    const char *name;
    size_t offset;
    OptionType type;
    OptionGroup group; /* 0 if every method takes it */

    double minimum, maximum;
    const char *const *choices; /* ends in NULL */
    uint64 not_for;             /* BIT(Kind) for the kinds of data that it does not apply to */
    Default defaults[MAX_DEFAULTS];
    const char *default_text; /* for nnmf.options, unless the first default says it all */
    const char *description;
} OptionSpec;

extern const OptionSpec option_specs[N_OPTIONS];

static inline void *option_field(const Options *options, OptionId id)
{
    return (char *)options + option_specs[id].offset;
}

static inline bool method_takes(const MethodSpec *method, const OptionSpec *spec)
{
    return (method->takes & spec->group) == spec->group;
}

/* Whether the option applies to any of the blocks. */
bool input_takes(const InputBlocks *input, const OptionSpec *spec);

/* Sets every option that is not given. */
void options_fill_defaults(Options *options);
