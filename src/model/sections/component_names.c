/* Components as releases before 0.3.0 stored them, made into today's records. */
#include "postgres.h"

#include "model/checks.h"
#include "model/sections/sections.h"
#include "util/utf8.h"

/* Marks the components that the option fixed lists. */
static void mark_fixed(Model *model, const JsonbValue *numbers)
{
    JsonbContainer *list = numbers ? numbers->val.binary.data : NULL;

    for (uint32 i = 0; list && JsonContainerIsArray(list) && i < JsonContainerSize(list); i++) {
        double number = json_number(getIthJsonbValueFromContainer(list, i));

        if (number >= 1 && number <= model->rank)
            model->components[(int)number - 1].is_fixed = true;
    }
}

/* Of components with one name, the first has its seed words. */
static void mark_seeded(const Codec *codec, Model *model, JsonbValue *seed_words)
{
    Jsonb *topics = seed_words ? JsonbValueToJsonb(seed_words) : NULL;

    for (int c = 0; topics && c < model->rank; c++) {
        Component *own = &model->components[c];

        check_strings(codec, &own->name, 1);

        const char *key =
            own->name && component_named(model, own->name) == c ? try_from_utf8(own->name) : NULL;
        const JsonbValue *words = key ? json_member(topics, key, jbvBinary) : NULL;

        own->is_seeded = words;
        require_intact(codec, !words || json_strings(words, &own->seeds),
                       "Its seed words are no strings.");
    }
}

void read_component_names(Codec *codec, Model *model, const double *shares)
{
    model->components = ALLOCATE(codec->runtime, Component, model->rank);
    for (int c = 0; c < model->rank; c++) {
        codec_optional_string(codec, &model->components[c].name);
        model->components[c].share = shares ? shares[c] : 0;
    }
    check_strings(codec, &model->given_options, 1);

    Jsonb *options = parse_stored_json(model->given_options);

    mark_fixed(model, json_member(options, "fixed", jbvBinary));
    mark_seeded(codec, model, json_member(options, "seed_words", jbvBinary));
    /* Only an edit left a model with no objective that had not converged either. */
    model->is_edited = model->fitted && isnan(model->fit.objective) && !model->fit.converged;
}
