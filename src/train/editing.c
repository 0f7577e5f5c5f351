#include "postgres.h"

#include "core/fit/fit.h"
#include "core/linalg/matching.h"
#include "model/format.h"
#include "train/editing.h"
#include "train/examples.h"
#include "train/finishing.h"
#include "train/options/options.h"
#include "train/titling.h"
#include "util/utf8.h"

Component *copy_components(Runtime *runtime, const Model *model, int room)
{
    return memcpy(ALLOCATE(runtime, Component, room), model->components,
                  sizeof(Component) * model->rank);
}

static void require_own_name(const Model *model, int component, const char *name)
{
    for (int other = 0; other < model->rank; other++)
        if (other != component && model->components[other].name &&
            strcmp(model->components[other].name, name) == 0)
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("components %d and %d would both be named \"%s\"",
                           Min(component, other) + 1, Max(component, other) + 1, from_utf8(name)),
                    errhint("A component with seed words is known by its name. Choose another, or "
                            "merge the two."));
}

void store_steering(Runtime *runtime, Model *model)
{
    Jsonb *given = parse_stored_json(model->given_options);
    Options options = {.seed_words.items = ALLOCATE(runtime, Topic, model->rank)};

    if (!json_member(given, "seed_words", jbvBinary) && !json_member(given, "fixed", jbvBinary))
        return;
    for (int c = 0; c < shown_rank(model); c++) {
        const Component *own = &model->components[c];

        if (own->is_fixed)
            options.fixed = lappend_int(options.fixed, c + 1);
        if (own->is_seeded) {
            require_own_name(model, c, own->name);
            options.seed_words.items[options.seed_words.count++] = (Topic){own->name, own->seeds};
        }
    }
    for (OptionId id = is_dense(&model->rules.input) ? OPTION_FIXED : OPTION_SEED_WORDS;
         id <= OPTION_FIXED; id++) {
        model->options = options_replace(model->options, &options, id);
        model->given_options = options_replace(model->given_options, &options, id);
    }
}

Editing editing_begin(OpenModel *open, int n_added)
{
    Runtime *runtime = &open->job->runtime;
    const Model *model = open->model;
    Unpacked old = model_unpacked(open);
    int rank = model->rank, room = rank + n_added;

    model_need(open, ALL_SECTIONS);

    Editing self = {
        open->job,
        old,
        .basis = {factor_create(runtime, model->n_features, room, DOUBLE),
                  copy_values(runtime, old.basis->scales, rank, room), old.basis->stored},
        .components = copy_components(runtime, model, room),
        .fates = ALLOCATE(runtime, Fate, room),
        .heirs = factor_create(runtime, rank, room, DOUBLE),
    };

    factor_assign(runtime, &self.basis.values, &old.basis->values);
    for (int c = 0; c < rank; c++) {
        factor_set(&self.heirs, c, c, 1);
        self.fates[c] = c < shown_rank(model) ? FATE_SHOWN : FATE_DROPPED;
    }
    return self;
}

/* Orders the components so that the last ones fill the gaps, with the dropped ones after all
 * others. */
static void close_gaps(const Editing *self, int *order, Model *model)
{
    int room = self->basis.values.rank, n_shown = 0;

    for (int c = 0; c < room; c++)
        n_shown += self->fates[c] == FATE_SHOWN;
    for (int c = 0, next = n_shown; c < room; c++) {
        while (c < n_shown && self->fates[c] != FATE_SHOWN && self->fates[next] != FATE_SHOWN)
            next++;
        order[c] = c >= n_shown ? UNMATCHED : self->fates[c] == FATE_SHOWN ? c : next++;
    }
    model->rank = n_shown;
    for (int c = 0; c < room; c++)
        if (self->fates[c] == FATE_DROPPED)
            order[model->rank++] = c;
    model->n_dropped = model->rank - n_shown;
}

Datum editing_end(const Editing *self)
{
    Runtime *runtime = &self->job->runtime;
    Model model = *self->old.model;
    Learned edited = {family_of(&model), self->basis};
    int order[MAX_RANK] = {0};
    double shares[MAX_RANK];

    close_gaps(self, order, &model);
    basis_reorder(runtime, &edited.basis, order);
    factor_reorder(runtime, &self->heirs, order);
    edited.basis.values.rank = model.rank;
    edited.family->pass_on(runtime, model.state, &self->heirs, &edited);
    model.components = ALLOCATE(runtime, Component, model.rank);
    for (int c = 0; c < model.rank; c++) {
        model.components[c] =
            c < shown_rank(&model) ? self->components[order[c]] : (Component){.is_fixed = true};
        shares[c] = model.components[c].share;
    }
    shares_of(shares, model.rank, shares);
    set_shares(&model, shares);
    store_steering(runtime, &model);
    model.is_edited = true;
    model.ancestry = next_ancestry(runtime, self->old.model, STEP_EDIT);
    model.fit.objective = model.fit.error = model.fit.relative_error = NAN;
    model.fit.converged = false;
    if (model.labels.n_examples > 0)
        pass_on_examples(runtime, &self->heirs, self->rows, &self->row_scores, &edited, &model);
    finish_model(runtime, &model, &edited);
    if (self->rows)
        title_untitled(self->job, &model, self->rows);
    return PointerGetDatum(model_encode(runtime, &model));
}
