#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/families/mixture/likelihood.h"
#include "model/format.h"
#include "train/examples.h"
#include "train/guidance.h"
#include "train/rebuilding.h"
#include "train/training.h"
#include "util/utf8.h"

/* Most models have neither option, and then today's rules for options must not judge them. */
static bool is_steered(const Model *model)
{
    Jsonb *given = parse_stored_json(model->given_options);

    return json_member(given, "seed_words", jbvBinary) || json_member(given, "fixed", jbvBinary);
}

Marks *read_marks(Runtime *runtime, const Model *model, int room)
{
    Marks *marks = ALLOCATE(runtime, Marks, room);
    Options options =
        options_parse(is_steered(model) ? parse_stored_json(model->given_options) : NULL);

    for (int c = 0; c < model->rank; c++)
        marks[c] = (Marks){model->component_names[c], list_member_int(options.fixed, c + 1)};
    for (int t = 0; t < options.seed_words.count; t++) {
        const Topic *topic = &options.seed_words.items[t];
        int c = component_named(model, topic->name);

        if (c != UNMATCHED)
            marks[c] = (Marks){topic->name, marks[c].is_fixed, true, topic->words};
    }
    return marks;
}

static void require_own_name(const Model *model, int component, const char *name)
{
    for (int other = 0; other < model->rank; other++)
        if (other != component && model->component_names[other] &&
            strcmp(model->component_names[other], name) == 0)
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("components %d and %d would both be named \"%s\"",
                           Min(component, other) + 1, Max(component, other) + 1, from_utf8(name)),
                    errhint("A component with seed words is known by its name. Choose another, or "
                            "merge the two."));
}

void write_marks(Runtime *runtime, Model *model, const Marks *marks)
{
    Options options = {.seed_words.items = ALLOCATE(runtime, Topic, model->rank)};

    model->component_names = ALLOCATE(runtime, const char *, model->rank);
    for (int c = 0; c < model->rank; c++)
        model->component_names[c] = marks[c].name;
    if (!is_steered(model))
        return;
    for (int c = 0; c < model->rank; c++) {
        if (marks[c].is_fixed)
            options.fixed = lappend_int(options.fixed, c + 1);
        if (marks[c].is_seeded && marks[c].name) {
            require_own_name(model, c, marks[c].name);
            options.seed_words.items[options.seed_words.count++] =
                (Topic){marks[c].name, marks[c].seeds};
        }
    }
    for (OptionId id = OPTION_SEED_WORDS; id <= OPTION_FIXED; id++) {
        if (id == OPTION_SEED_WORDS && model->kind == KIND_DENSE)
            continue;
        model->options = options_replace(model->options, &options, id);
        model->given_options = options_replace(model->given_options, &options, id);
    }
}

static double *copy_values(Runtime *runtime, const double *values, int count, int room)
{
    return values ? memcpy(ALLOCATE(runtime, double, room), values, sizeof(double) * count) : NULL;
}

Rebuilding rebuilding_begin(OpenModel *open, int n_added)
{
    Runtime *runtime = &open->job->runtime;
    const Model *model = open->model;
    const Basis *old = model_unpacked(open).basis;
    int rank = model->rank, room = rank + n_added;

    model_need(open, ALL_SECTIONS);

    Rebuilding self = {
        runtime,
        model,
        .basis = {factor_create(runtime, model->n_features, room, DOUBLE),
                  copy_values(runtime, old->scales, rank, room), old->stored, old->decision,
                  .learned.sizes = copy_values(runtime, old->learned.sizes, rank, room)},
        .marks = read_marks(runtime, model, room),
        .shares = copy_values(runtime, model->fit.shares, rank, room),
        .is_gone = ALLOCATE(runtime, bool, room),
        .heirs = factor_create(runtime, rank, room, DOUBLE),
    };

    self.basis.decision.intercepts = NULL;
    factor_assign(runtime, &self.basis.values, &old->values);
    for (int c = 0; c < rank; c++)
        factor_set(&self.heirs, c, c, 1);
    return self;
}

/* Each row of scores in the old components becomes one in the new. */
static Factor pass_on(Runtime *runtime, const Factor *scores, const Factor *heirs, int rank)
{
    Factor passed = factor_create(runtime, scores->count, rank, DOUBLE);

    for (int32 j = 0; j < scores->count; j++) {
        double *row = factor_row(&passed, j);

        for (int c = 0; c < heirs->count; c++)
            for (int d = 0; factor_get(scores, j, c) != 0 && d < rank; d++)
                row[d] += factor_get(scores, j, c) * factor_get(heirs, c, d);
        CHECK_FOR_INTERRUPTS();
    }
    return passed;
}

static Learned pass_on_overlaps(Runtime *runtime, const Model *model, const Factor *heirs, int rank)
{
    Learned learned = {.overlaps = ALLOCATE(runtime, double, rank *rank),
                       .norm = model->basis.learned.norm};
    Factor old = {model->basis.learned.overlaps, model->rank, model->rank, model->rank, DOUBLE};
    Factor half = pass_on(runtime, &old, heirs, rank),
           turned = factor_create(runtime, rank, model->rank, DOUBLE);

    for (int c = 0; c < model->rank; c++)
        for (int d = 0; d < rank; d++)
            factor_set(&turned, d, c, factor_get(&half, c, d));

    Factor overlaps = pass_on(runtime, &turned, heirs, rank);

    /* The parts of a split component have different members. */
    for (int c = 0; rank > model->rank && c < model->rank; c++) {
        for (int d = 0; d < rank; d++)
            for (int e = 0; factor_get(heirs, c, d) > 0 && e < rank; e++)
                if (factor_get(heirs, c, e) > 0)
                    factor_set(&overlaps, d, e,
                               d == e ? factor_get(&old, c, c) * factor_get(heirs, c, d) : 0);
        CHECK_FOR_INTERRUPTS();
    }
    learned_set_overlaps(&learned, &overlaps, 1);
    return learned;
}

/* Returns the new rank. The components that are gone come after it. */
static int close_gaps(const bool *is_gone, int room, int *order)
{
    int rank = 0;

    for (int c = 0; c < room; c++)
        rank += !is_gone[c];
    for (int c = 0, next = rank; c < room; c++) {
        while (c < rank && is_gone[c] && is_gone[next])
            next++;
        order[c] = c >= rank ? UNMATCHED : is_gone[c] ? next++ : c;
    }
    return rank;
}

Datum rebuilding_end(const Rebuilding *self)
{
    Runtime *runtime = self->runtime;
    Model model = *self->model;
    Basis basis = self->basis;
    int order[MAX_RANK] = {0},
        rank = model.rank = close_gaps(self->is_gone, basis.values.rank, order);
    Marks *marks = ALLOCATE(runtime, Marks, rank);
    double total = 0;

    basis_reorder(runtime, &basis, order);
    factor_reorder(runtime, &self->heirs, order);
    basis.values.rank = rank;
    model.fit.shares = ALLOCATE(runtime, double, rank);
    for (int c = 0; c < rank; c++) {
        marks[c] = self->marks[order[c]];
        total += self->shares[order[c]];
    }
    for (int c = 0; total > 0 && c < rank; c++)
        model.fit.shares[c] = self->shares[order[c]] / total;
    write_marks(runtime, &model, marks);
    model.fit.objective = model.fit.error = model.fit.relative_error = NAN;
    model.fit.converged = false;
    if (basis.decision.kind == DECISION_MIXTURE)
        likelihood_settle(runtime, &basis);
    if (model.basis.learned.overlaps)
        basis.learned = pass_on_overlaps(runtime, self->model, &self->heirs, rank);
    if (model.labels.n_examples > 0) {
        Factor old = unpack_examples(runtime, &model.labels);
        Basis scores = basis_from_weights(runtime, pass_on(runtime, &old, &self->heirs, rank));

        model.labels.example_scores = basis_pack(runtime, &scores);
    }
    model.basis = basis_pack(runtime, &basis);
    model_check(runtime, &model, &fitted_subject);
    return PointerGetDatum(model_encode(runtime, &model));
}
