#include "postgres.h"

#include "miscadmin.h"
#include "score/samples.h"
#include "score/sources.h"
#include "train/editing.h"
#include "train/edits.h"
#include "train/finishing.h"
#include "train/training.h"
#include "util/utf8.h"

static void require_component(const Model *model, int32 component)
{
    if (component < 1 || component > model->rank)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the model has no component %d", component),
                errhint("Its components are numbered from 1 to %d.", model->rank));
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

/* Marks the components as gone, and returns how many there are. */
static int mark_gone(const Editing *self, const List *components)
{
    int count = 0;
    ListCell *component;

    foreach (component, components) {
        require_component(self->old.model, lfirst_int(component));
        count += !self->is_gone[lfirst_int(component) - 1];
        self->is_gone[lfirst_int(component) - 1] = true;
    }
    return count;
}

Datum drop_components(OpenModel *open, const List *components)
{
    require_editable(open->model, "drop_components");

    Editing self = editing_begin(open, 0);

    if (mark_gone(&self, components) == open->model->rank)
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
                       own->share + other->share, own->is_fixed || other->is_fixed,
                       own->is_seeded || other->is_seeded, seeds};
}

Datum merge_components(OpenModel *open, const List *components)
{
    require_editable(open->model, "merge_components");

    Editing self = editing_begin(open, 0);
    Learned learned = learned_of(self.old);
    double shares[MAX_RANK], worth[MAX_RANK];
    int lowest = 0;

    if (mark_gone(&self, components) < 2)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("a merge needs two or more different components"),
                errhint("For example: components => '{3,7}'."));

    for (int c = 0; c < open->model->rank; c++)
        shares[c] = self.components[c].share;

    Basis merged = learned.family->merge(self.runtime, &learned, self.is_gone, shares, worth);

    while (!self.is_gone[lowest])
        lowest++;
    for (int c = lowest; c < open->model->rank; c++) {
        if (self.is_gone[c])
            factor_set(&self.heirs, c, lowest, worth[c]);
        if (self.is_gone[c] && c > lowest)
            unite(&self.components[lowest], &self.components[c]);
    }
    basis_copy_component(self.runtime, &self.basis, lowest, &merged, 0);
    self.is_gone[lowest] = false;
    return editing_end(&self);
}

/* Returns the samples whose strongest component this is. */
static Matrix find_members(OpenModel *open, const Matrix *all, Scores scores, int component)
{
    Matrix members = *all;
    double *weights =
        members.weights ? ALLOCATE(&open->job->runtime, double, scores.values.count) : NULL;

    members.n_samples = 0;
    members.samples = ALLOCATE(&open->job->runtime, Sample, all->n_samples);
    members.gaps = all->gaps ? ALLOCATE(&open->job->runtime, Sample, all->n_samples) : NULL;
    for (int32 j = 0; j < scores.values.count; j++) {
        CHECK_FOR_INTERRUPTS();
        if (scores_strongest(&scores, j) != component || sample_weight(&members, j) == 0)
            continue;
        if (weights)
            weights[members.n_samples] = members.weights[j];
        if (members.gaps)
            members.gaps[members.n_samples] = all->gaps[j];
        members.samples[members.n_samples++] = all->samples[j];
    }
    members.weights = weights;

    return members;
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
    SourceScoring scoring = source_scoring_begin(open, source, WITH_WEIGHTS);
    Dataset rows = source_read_whole(&scoring);
    Scores scores = model_score(open, &rows.matrix, false);
    Matrix members = find_members(open, &rows.matrix, scores, whole);
    Fit fit = members.n_samples >= parts && members.n_features >= parts
                  ? fit_parts(self.runtime, model, &members, parts)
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

        basis_copy_component(self.runtime, &self.basis, c, &fit.learned.basis, part);
        factor_set(&self.heirs, whole, c, fit.shares[part]);
        self.components[c].share = self.components[whole].share * fit.shares[part];
    }
    return editing_end(&self);
}
