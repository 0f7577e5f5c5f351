#include "postgres.h"

#include "core/data/subsets.h"
#include "miscadmin.h"
#include "score/samples.h"
#include "score/sources.h"
#include "train/editing.h"
#include "train/edits.h"
#include "train/finishing.h"
#include "train/titling.h"
#include "train/training.h"
#include "util/utf8.h"

static void require_component(const Model *model, int32 component)
{
    if (component < 1 || component > shown_rank(model))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the model has no component %d", component),
                errhint("Its components are numbered from 1 to %d.", shown_rank(model)));
}

Datum model_with_name(Runtime *runtime, const Model *model, int32 component, const char *name)
{
    require_component(model, component);

    Model named = *model;
    const char *old_name = model->components[component - 1].name;

    if (name && old_name ? strcmp(to_utf8(name), old_name) == 0 : name == old_name)
        return finish_value(runtime, &named, NULL);

    named.components = copy_components(runtime, model, model->rank);
    named.components[component - 1].name = name ? to_utf8(name) : NULL;
    if (!name)
        named.components[component - 1].is_seeded = false;
    store_steering(runtime, &named);
    named.ancestry = next_ancestry(
        runtime, model, model->components[component - 1].is_seeded ? STEP_EDIT : STEP_NAME);
    return finish_value(runtime, &named, NULL);
}

static void require_editable(const Model *model, const char *function)
{
    if (!family_of(model)->pass_on)
        ereport(
            ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("%s does not apply to method \"%s\"", function, model->method->name),
            errhint("It is for %s. Where components are labels, change the labels and fit again.",
                    METHODS_WITH(pass_on)));
}

/* Gives the components this fate, and returns how many there are. */
static int mark_components(const Editing *self, const List *components, Fate fate)
{
    int count = 0;
    ListCell *component;

    foreach (component, components) {
        require_component(self->old.model, lfirst_int(component));
        count += self->fates[lfirst_int(component) - 1] != fate;
        self->fates[lfirst_int(component) - 1] = fate;
    }
    return count;
}

Datum drop_components(OpenModel *open, const List *components)
{
    require_editable(open->model, "drop_components");

    Editing self = editing_begin(open, 0);

    if (mark_components(&self, components, FATE_DROPPED) == shown_rank(open->model))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("cannot drop all of a model's components"), errhint("Keep at least one."));

    return components ? editing_end(&self) : PointerGetDatum(PG_DETOAST_DATUM_COPY(open->value));
}

/* Gives a component the share, the seed words and the fixedness of another too. */
static void unite(Component *own, const Component *other)
{
    Strings seeds = {own->seeds.count,
                     palloc(sizeof(char *) * (own->seeds.count + other->seeds.count))};

    for (int32 i = 0; i < own->seeds.count; i++)
        seeds.items[i] = own->seeds.items[i];
    for (int32 i = 0; i < other->seeds.count; i++) {
        int32 place = 0;

        while (place < seeds.count && strcmp(seeds.items[place], other->seeds.items[i]) != 0)
            place++;
        seeds.items[place] = other->seeds.items[i];
        seeds.count += place == seeds.count;
        CHECK_FOR_INTERRUPTS();
    }

    /* Seed words need a name to be known by. */
    *own = (Component){own->name || !other->is_seeded ? own->name : other->name,
                       own->share + other->share,
                       own->is_fixed || other->is_fixed,
                       own->is_seeded || other->is_seeded,
                       seeds,
                       own->share >= other->share ? joint_title(own->title, other->title)
                                                  : joint_title(other->title, own->title)};
}

Datum merge_components(OpenModel *open, const List *components)
{
    require_editable(open->model, "merge_components");

    Editing self = editing_begin(open, 0);
    Learned learned = learned_of(self.old);
    double shares[MAX_RANK], worth[MAX_RANK];
    bool chosen[MAX_RANK] = {0};
    int lowest = 0;

    if (mark_components(&self, components, FATE_MERGED) < 2)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("a merge needs two or more different components"),
                errhint("For example: components => '{3,7}'."));

    for (int c = 0; c < open->model->rank; c++) {
        shares[c] = self.components[c].share;
        chosen[c] = self.fates[c] == FATE_MERGED;
    }

    Basis merged = learned.family->merge(&self.job->runtime, &learned, chosen, shares, worth);

    while (!chosen[lowest])
        lowest++;
    for (int c = lowest; c < open->model->rank; c++) {
        if (chosen[c])
            factor_set(&self.heirs, c, lowest, worth[c]);
        if (chosen[c] && c > lowest)
            unite(&self.components[lowest], &self.components[c]);
    }
    basis_copy_component(&self.job->runtime, &self.basis, lowest, &merged, 0);
    self.fates[lowest] = FATE_SHOWN;
    return editing_end(&self);
}

/* Returns the samples whose strongest component this is. */
static Matrix find_members(OpenModel *open, const Matrix *all, Scores scores, int component)
{
    bool *is_member = ALLOCATE(&open->job->runtime, bool, all->n_samples);

    for (int32 j = 0; j < all->n_samples; j++) {
        is_member[j] = scores_strongest(&scores, j) == component && sample_weight(all, j) > 0;
        CHECK_FOR_INTERRUPTS();
    }
    return matrix_select(&open->job->runtime, all, is_member);
}

/* Fits the members by the model's method, with the default options. */
static Fit fit_parts(Runtime *runtime, const Model *model, const Matrix *members, int32 parts)
{
    Options options = {.rank = parts};
    MatrixSummary summary = matrix_summarize(runtime, members);

    options_resolve(runtime, &options, model->method, model->rules.input, false);

    Fitting fitting = fitting_for(&options, members, &summary);

    return fitting.family->fit(runtime, &fitting);
}

Datum split_component(OpenModel *open, int32 component, Source *source, int32 parts)
{
    const Model *model = open->model;

    require_editable(model, "split_component");
    require_component(model, component);
    check_rank_limit((int64)model->rank + parts - 1);

    Editing self = editing_begin(open, parts - 1);
    int whole = component - 1;
    SourceScoring scoring = source_scoring_begin(
        open, source, WITH_WEIGHTS | (family_of(model)->has_topics ? WITH_TEXTS : 0));
    Dataset rows = source_read_whole(&scoring);
    Scores scores = model_score(open, &rows.matrix, false);
    Matrix members = find_members(open, &rows.matrix, scores, whole);
    Fit fit = members.n_samples >= parts && members.n_features >= parts
                  ? fit_parts(&self.job->runtime, model, &members, parts)
                  : (Fit){0};

    if (!fit.shares || !(fit.shares[parts - 1] > 0))
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("component %d cannot be split into %d parts", component, parts),
                errdetail("It is the strongest component of %d of the source's samples.",
                          members.n_samples),
                errhint("Those are too few or too alike. Ask for fewer parts, or give more rows."));

    self.rows = &rows;
    self.row_scores = scores.values;
    for (int part = parts - 1; part >= 0; part--) {
        int c = part == 0 ? whole : model->rank + part - 1;

        basis_copy_component(&self.job->runtime, &self.basis, c, &fit.learned.basis, part);
        factor_set(&self.heirs, whole, c, fit.shares[part]);
        self.components[c].share = self.components[whole].share * fit.shares[part];
        self.components[c].title = NULL;
    }
    return editing_end(&self);
}
