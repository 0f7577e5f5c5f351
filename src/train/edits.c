#include "postgres.h"

#include <math.h>

#include "core/families/mixture/mixture.h"
#include "core/linalg/gram.h"
#include "miscadmin.h"
#include "model/format.h"
#include "score/samples.h"
#include "score/sources.h"
#include "train/edits.h"
#include "train/rebuilding.h"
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
    Marks *marks = read_marks(runtime, model, model->rank);

    marks[component - 1].name = name ? to_utf8(name) : NULL;
    write_marks(runtime, &named, marks);
    return PointerGetDatum(model_encode(runtime, &named));
}

Jsonb *rename_seed_words(Jsonb *options, const char *old_name, const char *name)
{
    if (!options || !old_name || !json_member(options, "seed_words", jbvBinary))
        return options;

    Options parsed = options_parse(options);
    Topics *topics = &parsed.seed_words;

    for (int32 t = topics->count - 1; t >= 0; t--) {
        if (strcmp(topics->items[t].name, old_name) != 0)
            continue;
        if (name)
            topics->items[t].name = to_utf8(name);
        else
            topics->items[t] = topics->items[--topics->count];
    }
    return options_merge(options,
                         parse_stored_json(options_replace("{}", &parsed, OPTION_SEED_WORDS)));
}

static void require_editable(const Model *model, const char *function)
{
    if (strcmp(model->method, "mixture") != 0 && strcmp(model->method, "hals") != 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s does not apply to method \"%s\"", function, model->method),
                errhint("It is for mixture and hals. Where components are labels, change the "
                        "labels and fit again."));
}

/* Marks the components as gone, and returns how many there are. */
static int mark_gone(const Rebuilding *self, const List *components)
{
    int count = 0;
    ListCell *component;

    foreach (component, components) {
        require_component(self->model, lfirst_int(component));
        count += !self->is_gone[lfirst_int(component) - 1];
        self->is_gone[lfirst_int(component) - 1] = true;
    }
    return count;
}

/* Only their scores are stored, which say nothing of the components that a sample would have now.
 */
static void tell_of_examples(const Model *model)
{
    if (model->labels.n_examples > 0)
        ereport(
            NOTICE,
            errmsg("the stored neighbors of the changed components are now scored only roughly"),
            errhint("Refit or refresh the model before you classify or search with it."));
}

Datum drop_components(OpenModel *open, const List *components)
{
    require_editable(open->model, "drop_components");

    Rebuilding self = rebuilding_begin(open, 0);

    if (mark_gone(&self, components) == open->model->rank)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("cannot drop all of a model's components"), errhint("Keep at least one."));
    if (components)
        tell_of_examples(open->model);
    return components ? rebuilding_end(&self) : PointerGetDatum(PG_DETOAST_DATUM_COPY(open->value));
}

static void unite_marks(Marks *own, const Marks *other)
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
    *own = (Marks){own->name || !other->is_seeded ? own->name : other->name,
                   own->is_fixed || other->is_fixed, own->is_seeded || other->is_seeded, seeds};
}

/* The mean of the marked components: by their members in a mixture, and else by their shares. */
static Basis mean_component(const Rebuilding *self)
{
    const Basis *basis = &self->basis;
    const double *amounts = basis->learned.sizes ? basis->learned.sizes : self->shares;
    Factor mean = factor_create(self->runtime, basis->values.count, 1, DOUBLE);
    double norms[MAX_RANK], total = 0;

    component_norms(self->runtime, &basis->values, norms);
    for (int c = 0; c < basis->values.rank; c++)
        total += self->is_gone[c] ? amounts[c] : 0;
    for (int c = 0; c < basis->values.rank; c++) {
        if (!self->is_gone[c] || norms[c] == 0)
            continue;

        double multiplier = (total > 0 ? amounts[c] / total : 1) *
                            (basis->learned.sizes ? basis->scales[c] : 1 / norms[c]);

        for (int32 i = 0; i < mean.count; i++)
            *(double *)factor_row(&mean, i) += multiplier * factor_get(&basis->values, i, c);
        CHECK_FOR_INTERRUPTS();
    }

    Basis merged = basis->learned.sizes ? basis_from_weights(self->runtime, mean)
                                        : basis_from_solver(self->runtime, &mean);

    basis_round(self->runtime, &merged);
    return merged;
}

static double overlap_with(const Basis *basis, int component, const Basis *single)
{
    double overlap = 0;

    for (int32 i = 0; i < basis->values.count; i++)
        overlap += basis_weight(basis, i, component) * basis_weight(single, i, 0);
    CHECK_FOR_INTERRUPTS();
    return overlap;
}

Datum merge_components(OpenModel *open, const List *components)
{
    require_editable(open->model, "merge_components");

    Rebuilding self = rebuilding_begin(open, 0);
    double *sizes = self.basis.learned.sizes;
    int lowest = 0;

    if (mark_gone(&self, components) < 2)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("a merge needs two or more different components"),
                errhint("For example: components => '{3,7}'."));

    Basis merged = mean_component(&self);

    while (!self.is_gone[lowest])
        lowest++;
    for (int c = lowest; c < open->model->rank; c++) {
        if (self.is_gone[c])
            factor_set(&self.heirs, c, lowest, sizes ? 1 : overlap_with(&self.basis, c, &merged));
        if (!self.is_gone[c] || c == lowest)
            continue;
        unite_marks(&self.marks[lowest], &self.marks[c]);
        self.shares[lowest] += self.shares[c];
        if (sizes)
            sizes[lowest] += sizes[c];
    }
    basis_copy_component(self.runtime, &self.basis, lowest, &merged, 0);
    self.is_gone[lowest] = false;
    return rebuilding_end(&self);
}

/* Leaves the samples whose strongest component this is. */
static Matrix find_members(OpenModel *open, Source *source, int component)
{
    SourceScoring scoring = source_scoring_begin(open, source, WITH_WEIGHTS);
    Matrix members = source_read_whole(&scoring).matrix;
    Factor scores = model_project(open, &members, false).scores;
    double *weights = members.weights ? ALLOCATE(&open->job->runtime, double, scores.count) : NULL;

    members.n_samples = 0;
    for (int32 j = 0; j < scores.count; j++) {
        CHECK_FOR_INTERRUPTS();
        if (projector_strongest(model_projector(open), factor_row(&scores, j)) != component ||
            sample_weight(&members, j) == 0)
            continue;
        if (weights)
            weights[members.n_samples] = members.weights[j];
        if (members.gaps)
            members.gaps[members.n_samples] = members.gaps[j];
        members.samples[members.n_samples++] = members.samples[j];
    }
    members.weights = weights;
    factor_release(&open->job->runtime, &scores);
    return members;
}

static Fit fit_parts(Runtime *runtime, const Model *model, const Matrix *members, int32 parts)
{
    const MethodSpec *method = method_by_name(model->method);
    Options options = options_resolve(NULL, method, model->kind, false);
    MatrixSummary summary = matrix_summarize(runtime, members);

    options.rules.objective = model->rules.objective;
    options_settle(&options, members->n_samples, members->n_samples, false);

    SolveSettings settings = solve_settings(&options, parts, NULL);

    return method->mixes ? fit_mixture(runtime, members, &summary, &settings, NULL)
                         : fit_matrix(runtime, members, &summary, &settings);
}

Datum split_component(OpenModel *open, int32 component, Source *source, int32 parts)
{
    const Model *model = open->model;

    require_editable(model, "split_component");
    require_component(model, component);
    check_rank_limit((int64)model->rank + parts - 1);

    Rebuilding self = rebuilding_begin(open, parts - 1);
    int whole = component - 1;
    Matrix members = find_members(open, source, whole);
    Fit fit = members.n_samples >= parts && members.n_features >= parts
                  ? fit_parts(self.runtime, model, &members, parts)
                  : (Fit){0};

    if (!fit.shares || !(fit.shares[parts - 1] > 0))
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("component %d cannot be split into %d parts", component, parts),
                errdetail("It is the strongest component of %d of the source's samples.",
                          members.n_samples),
                errhint("Those are too few or too alike. Ask for fewer parts, or give more rows."));
    tell_of_examples(model);
    for (int part = parts - 1; part >= 0; part--) {
        int c = part == 0 ? whole : model->rank + part - 1;

        basis_copy_component(self.runtime, &self.basis, c, &fit.basis, part);
        factor_set(&self.heirs, whole, c, fit.shares[part]);
        self.shares[c] = self.shares[whole] * fit.shares[part];
        if (self.basis.learned.sizes)
            self.basis.learned.sizes[c] = self.basis.learned.sizes[whole] * fit.shares[part];
    }
    return rebuilding_end(&self);
}
