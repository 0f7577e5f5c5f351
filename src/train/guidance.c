#include "postgres.h"

#include "miscadmin.h"

#include "input/joining.h"
#include "input/text/lexicon.h"
#include "input/weighting.h"
#include "train/guidance.h"
#include "util/names.h"
#include "util/utf8.h"

static void refuse_no_earlier(void)
{
    refuse_together("option \"fixed\"", "a fit that starts afresh",
                    "It keeps components of an earlier model of the same kind of data. Use "
                    "nnmf.refit() or nnmf.refresh().");
}

void require_fixed_components(const Options *options, const Lineage *lineage)
{
    if (!options->fixed)
        return;
    if (!lineage)
        refuse_no_earlier();
    else if (llast_int(options->fixed) > Min(options->rank, shown_rank(lineage->earlier.model)))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("option \"fixed\" has the component %d, but the rank is %d",
                       llast_int(options->fixed),
                       Min(options->rank, shown_rank(lineage->earlier.model))),
                errhint("A fixed component keeps its number. To lower the rank, use "
                        "nnmf.drop_components()."));
}

int count_dropped(const Options *options, const Lineage *lineage)
{
    return lineage && options->method->family->pass_on ? lineage->earlier.model->n_dropped : 0;
}

/* The numbers of the earlier components that keep their weights. A dropped one could else drift to
 * a theme that is wanted. */
static List *fixed_numbers(const Options *options, const Lineage *lineage)
{
    List *numbers = list_copy(options->fixed);

    for (int left = count_dropped(options, lineage); left > 0; left--)
        numbers = lappend_int(numbers, lineage->earlier.model->rank - left + 1);
    return numbers;
}

/* Gives the dataset the fixed components' features, and returns every feature's Standing. */
static uint8 *join_fixed_features(Runtime *runtime, const List *fixed, const Lineage *lineage,
                                  Dataset *dataset)
{

    const Model *model = lineage->earlier.model;
    const char **names = ALLOCATE(runtime, const char *, model->n_features);
    const char **displays = ALLOCATE(runtime, const char *, model->n_features);
    int32 count = 0;
    ListCell *number;

    for (int32 i = 0, n_named = named_features(model); i < n_named; i++) {
        bool is_used = false;

        foreach (number, fixed)
            is_used |= basis_weight(lineage->earlier.basis, i, lfirst_int(number) - 1) != 0;
        names[count] = model->feature_names[i];
        displays[count] = model->displays ? model->displays[i] : NULL;
        count += is_used;
        CHECK_FOR_INTERRUPTS();
    }

    const int32 *numbers = dataset_join_features(runtime, dataset, names, displays, count);
    uint8 *standings = ALLOCATE(runtime, uint8, dataset->matrix.n_features);

    for (int32 i = 0; i < count; i++)
        standings[numbers[i]] = STANDING_FIXED;
    return standings;
}

uint8 *find_steered_features(Runtime *runtime, const Options *options, const Lineage *lineage,
                             Dataset *dataset)
{
    const Topics *topics = &options->seed_words;
    const List *fixed = fixed_numbers(options, lineage);

    if (dataset->matrix.dense || (!fixed && topics->count == 0))
        return NULL;

    uint8 *standings =
        fixed && inputs_are_alike(&lineage->earlier.model->rules.input, &options->rules.input)
            ? join_fixed_features(runtime, fixed, lineage, dataset)
            : ALLOCATE(runtime, uint8, dataset->matrix.n_features);
    NameIndex known =
        name_index_create(runtime, dataset->feature_names, dataset->matrix.n_features);

    /* The seeds of documents are stemmed, and so the rules keep those. */
    for (const Topic *topic = topics->items;
         !has_text(&options->rules.input) && topic < topics->items + topics->count; topic++) {
        for (int32 i = 0; i < topic->words.count; i++) {
            int32 feature = name_index_find(&known, topic->words.items[i]);

            if (feature != NOT_FOUND)
                standings[feature] = Max(standings[feature], STANDING_SEED);
        }
    }
    RELEASE(runtime, known.slots);
    return standings;
}

/* Looks a component's seed words up among the model's features. */
static Seeds seeds_of(Runtime *runtime, Lexicon *lexicon, const NameIndex *known,
                      const Component *topic)
{
    List *features = NIL;

    for (int32 i = 0; i < topic->seeds.count; i++) {
        features =
            list_concat_unique_int(features, find_features(lexicon, known, topic->seeds.items[i]));
        CHECK_FOR_INTERRUPTS();
    }

    Seeds seeds = {list_length(features), ALLOCATE(runtime, int32, list_length(features))};

    for (int32 i = 0; i < seeds.count; i++)
        seeds.features[i] = list_nth_int(features, i);
    return seeds;
}

Seeds *find_seeds(Job *job, const Model *model)
{
    Seeds *seeds = ALLOCATE(&job->runtime, Seeds, model->rank);
    bool has_any = false;

    for (int c = 0; c < model->rank; c++)
        has_any |= model->components[c].is_seeded;
    if (!has_any || !model->feature_names)
        return seeds;

    Job *part = job_create_part(job);
    NameIndex known = name_index_create(&part->runtime, model->feature_names, model->n_features);
    Lexicon *lexicon =
        has_text(&model->rules.input) ? lexicon_create(part, &model->rules.text, false) : NULL;

    for (int c = 0; c < model->rank; c++)
        seeds[c] = seeds_of(&job->runtime, lexicon, &known, &model->components[c]);
    job_delete(part);
    return seeds;
}

Guidance guide_fit(Job *job, const Options *options, const Lineage *lineage, Model *model)
{
    const Unpacked *earlier = lineage ? &lineage->earlier : NULL;
    const List *fixed = fixed_numbers(options, lineage);
    Runtime *runtime = &job->runtime;
    const Topics *topics = &options->seed_words;
    int n_fixed = list_length(fixed);
    Guidance guidance = {{n_fixed, n_fixed}, ALLOCATE(runtime, int, n_fixed + topics->count)};
    Steering *steering = &guidance.steering;

    for (int c = 0; c < n_fixed; c++) {
        guidance.origins[c] = list_nth_int(fixed, c) - 1;
        model->components[c].is_fixed = true;
    }
    if (n_fixed > 0 && earlier)
        steering->fixed = aligned_components(runtime, *earlier, model, guidance.origins, n_fixed);
    else if (n_fixed > 0)
        refuse_no_earlier();
    for (int32 t = 0; t < topics->count; t++) {
        int origin = earlier ? component_named(earlier->model, topics->items[t].name) : UNMATCHED;
        int c = 0;

        while (c < n_fixed && guidance.origins[c] != origin)
            c++;
        c = c < n_fixed ? c : steering->count++;
        if (c >= model->rank)
            refuse_together(psprintf("rank %d", shown_rank(model)),
                            "so many fixed and seeded components", "Raise the rank.");
        guidance.origins[c] = origin;
        model->components[c] = (Component){topics->items[t].name, .is_fixed = c < n_fixed,
                                           .is_seeded = true, .seeds = topics->items[t].words};
    }
    steering->seeds = find_seeds(job, model);
    for (int c = n_fixed; !options->is_fold && c < steering->count; c++)
        if (steering->seeds[c].count == 0 && guidance.origins[c] == UNMATCHED)
            ereport(
                ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("no sample has a seed word of \"%s\"", from_utf8(model->components[c].name)),
                errhint("The name would go to an unrelated component. Check the spelling, or give "
                        "words that the samples use."));
    return guidance;
}
