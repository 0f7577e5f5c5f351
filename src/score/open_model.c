#include "postgres.h"

#include "model/titles.h"
#include "score/open_model.h"
#include "score/respelling.h"
#include "util/arena.h"

typedef struct LoadedModel {
    StoredModel stored;
    struct varlena *whole; /* the value, if it must outlive its table */
    bool has_words_key;
    uint8 words_key[DIGEST_BYTES];
    Basis basis;
    Scorer *scorer;
    KnownFeatures features;
    BasisColumns columns;
    const char **titles;
    NeighborIndex *neighbors[N_METRICS];
} LoadedModel;

/* Returns memory for something that scoring needs, which counts against the model's limit. */
static Job *begin_part(const OpenModel *open)
{
    return open->entry ? cache_begin_part(open->job, open->entry) : open->job;
}

/*
 * Returns memory with a limit of its own, so that what only some calls need leaves the room to
 * score.
 */
static Job *begin_extra(const OpenModel *open)
{
    return open->entry ? cache_begin_part(open->job, NULL) : open->job;
}

static void keep_part(const OpenModel *open, Job *part)
{
    if (open->entry)
        cache_keep_part(open->entry, part);
}

void model_need(OpenModel *open, Sections wanted)
{
    if (!(wanted & ~open->loaded->stored.read))
        return;

    /* An error must not leave the cached model pointing into a part that was never kept. */
    StoredModel stored = open->loaded->stored;
    Job *part = begin_part(open);

    if (stored.read == 0)
        ereport(DEBUG1, errmsg_internal("nnmf: parsed a model"));
    model_read(part, open->value, wanted, &stored);
    /* The rules must be complete before anything reads by them. */
    if (stored.read & ~open->loaded->stored.read & SECTION(RULES) &&
        has_text(&stored.model.rules.input) && stored.model.rules.text.stemmers != STEMMERS) {
        model_read(part, open->value, SECTION(FEATURES) | SECTION(SPELLINGS), &stored);
        respell_features(part, &stored.model);
    }
    open->loaded->stored = stored;
    keep_part(open, part);
}

OpenModel *model_open(Job *job, Datum value, const ModelHeader *header, Sections wanted)
{
    OpenModel *open = ALLOCATE(&job->runtime, OpenModel, 1);
    ModelHeader known = header ? *header : model_header(value);
    CacheEntry *entry = cache_pin(job, known.digest);

    /* The entry gets its content last, so that it goes again if the model cannot be read. */
    LoadedModel *loaded =
        entry->content ? entry->content
                       : MemoryContextAllocZero(entry->memory->heap.context, sizeof(LoadedModel));

    *open = (OpenModel){job, value, &loaded->stored.model, entry, loaded};
    model_need(open, SECTION(SUMMARY) | wanted);
    entry->content = loaded;
    return open;
}

OpenModel *model_open_trained(Job *job, Model model)
{
    OpenModel *open = ALLOCATE(&job->runtime, OpenModel, 1);
    LoadedModel *loaded = ALLOCATE(&job->runtime, LoadedModel, 1);

    loaded->stored = (StoredModel){model, ALL_SECTIONS};
    *open = (OpenModel){job, .model = &loaded->stored.model, .loaded = loaded};
    return open;
}

/* Dense samples and those with gaps need every row, so only then is the unpacked basis cached. */
static bool keeps_basis_unpacked(const Model *model)
{
    return is_dense(&model->rules.input) || model->rules.missing == MISSING_IGNORE;
}

static const Basis *cached_basis(OpenModel *open)
{
    if (!open->loaded->basis.values.values) {
        Job *part = begin_part(open);

        open->loaded->basis = basis_unpack(&part->runtime, &open->model->basis);
        keep_part(open, part);
    }
    return &open->loaded->basis;
}

Unpacked model_unpacked(OpenModel *open)
{
    model_need(open, ALL_SECTIONS & ~(SECTION(EXAMPLES) | SECTION(EXAMPLE_IDS) |
                                      SECTION(WAITING_NAMES) | SECTION(WAITING)));

    /* Like the rest of the model, the basis is held to the limit apart from the call's own work. */
    Runtime *runtime = &job_create(open->job->heap.context, open->job->runtime.workers)->runtime;
    Basis *basis = ALLOCATE(runtime, Basis, 1);

    *basis = keeps_basis_unpacked(open->model) ? *cached_basis(open)
                                               : basis_unpack(runtime, &open->model->basis);

    Unpacked unpacked = {open->model, basis};
    Learned learned = learned_of(unpacked);

    unpacked.rates = learned.family->rates ? learned.family->rates(runtime, &learned) : NULL;
    return unpacked;
}

const Scorer *model_scorer(OpenModel *open)
{
    const Model *model = open->model;

    if (!open->loaded->scorer) {
        model_need(open, SCORING_SECTIONS);

        const Basis *dense = keeps_basis_unpacked(model) ? cached_basis(open) : NULL;
        Job *part = begin_part(open);

        open->loaded->scorer =
            dense
                ? scorer_create(&part->runtime, &(Learned){family_of(model), *dense, model->state},
                                model->rules.objective)
                : scorer_of_packed(&part->runtime, family_of(model), &model->basis, model->state,
                                   model->rules.objective);
        open->loaded->scorer->n_dropped = model->n_dropped;
        keep_part(open, part);
    }
    return open->loaded->scorer;
}

const KnownFeatures *model_features(OpenModel *open)
{
    const Model *model = open->model;

    if (open->loaded->features.count == 0) {
        model_need(open, SCORING_SECTIONS);

        Job *part = begin_part(open);

        open->loaded->features = known_features_create(
            &part->runtime, &model->rules, model->feature_names, model->n_features, model->idf);
        keep_part(open, part);
    }
    return &open->loaded->features;
}

const NeighborIndex *model_neighbors(OpenModel *open, Metric metric)
{
    if (!open->loaded->neighbors[metric]) {
        model_need(open, SECTION(EXAMPLES));

        const Labels *labels = &open->model->labels;
        Job *part = metric == open->model->rules.metric ? begin_part(open) : begin_extra(open);
        Runtime *runtime = &part->runtime;
        Basis scores = basis_unpack(runtime, &labels->example_scores);

        factor_scale(runtime, &scores.values, scores.scales);
        open->loaded->neighbors[metric] = neighbor_index_create(runtime, &scores.values, metric);
        factor_release(runtime, &scores.values);
        keep_part(open, part);
    }
    return open->loaded->neighbors[metric];
}

const BasisColumns *model_columns(OpenModel *open)
{
    if (!open->loaded->columns.packed) {
        model_need(open, SECTION(BASIS));

        Job *part = begin_extra(open);

        open->loaded->columns = basis_columns_create(&part->runtime, &open->model->basis);
        keep_part(open, part);
    }
    return &open->loaded->columns;
}

const char **model_titles(OpenModel *open)
{
    if (!open->loaded->titles) {
        model_need(open, SECTION(COMPONENTS));

        Unpacked owner =
            titles_need_basis(open->model) ? model_unpacked(open) : (Unpacked){open->model};
        const char **titles = component_titles(&open->job->runtime, owner);
        Job *part = begin_extra(open);

        open->loaded->titles = copy_strings(&part->runtime, titles, shown_rank(open->model));
        keep_part(open, part);
    }
    return open->loaded->titles;
}

Datum model_whole(OpenModel *open)
{
    if (!open->loaded->whole) {
        Job *part = begin_extra(open);
        MemoryContext caller = MemoryContextSwitchTo(part->heap.context);

        open->loaded->whole = PG_DETOAST_DATUM_COPY(open->value);
        MemoryContextSwitchTo(caller);
        keep_part(open, part);
    }
    return PointerGetDatum(open->loaded->whole);
}

static void name_the_check(void *argument)
{
    errcontext("checking that the model can score within nnmf.max_memory");
}

void require_room_to_score(Job *job, Datum value)
{
    ErrorContextCallback context = {error_context_stack, name_the_check};
    Job *trial = job_create(job->heap.context, 1);

    error_context_stack = &context;
    trial->heap.is_lasting = true;
    trial->budget.hint = "Use a lower rank, fewer features or fewer stored neighbors, or have a "
                         "superuser raise nnmf.max_memory.";

    OpenModel *open =
        model_open_trained(trial, model_of_value(trial, value,
                                                 SCORING_SECTIONS | SECTION(SPELLINGS) |
                                                     SECTION(EXAMPLES) | SECTION(EXAMPLE_IDS)));

    (void)model_features(open);
    (void)model_scorer(open);
    if (open->model->labels.n_examples > 0)
        (void)model_neighbors(open, open->model->rules.metric);
    error_context_stack = context.previous;
    job_delete(trial);
}

const uint8 *model_words_key(OpenModel *open)
{
    if (!open->loaded->has_words_key) {
        model_need(open, SECTION(RULES));
        text_rules_digest(&open->job->runtime, open->model->rules.text, open->loaded->words_key);
        /* Respellings are not stored, so a model that has any shares its words with no other. */
        for (int i = 0; open->model->rules.text.respelled.count > 0 && i < (int)sizeof(Stamp); i++)
            open->loaded->words_key[i] ^= (uint8)(open->model->stamp >> 8 * i);
        open->loaded->has_words_key = true;
    }
    return open->loaded->words_key;
}
