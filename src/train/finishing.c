#include "postgres.h"

#include "core/fit/fit.h"
#include "model/format.h"
#include "model/overflow.h"
#include "train/finishing.h"

static const Subject fitted_subject = {"model that was just fitted",
                                       "Try other options, and report this."};

/* Dropped components have no share. */
static void settle_shares(Model *model)
{
    double shares[MAX_RANK];

    for (int c = 0; c < model->rank; c++)
        shares[c] = c < shown_rank(model) ? model->components[c].share : 0;
    require_finite_scores(shares, model->rank);
    if (model->n_dropped > 0)
        shares_of(shares, model->rank, shares);
    for (int c = 0; c < model->rank; c++)
        model->components[c].share = shares[c];
}

void finish_model(Runtime *runtime, Model *model, Learned *learned)
{
    if (learned) {
        model->basis = basis_pack(runtime, &learned->basis);
        model->state = learned->state;
        factor_release(runtime, &learned->basis.values);
    }
    settle_shares(model);
    model_check(runtime, model, &fitted_subject);
}

Datum finish_value(Runtime *runtime, Model *model, Learned *learned)
{
    finish_model(runtime, model, learned);
    return PointerGetDatum(model_encode(runtime, model));
}

void set_shares(Model *model, const double *shares)
{
    for (int c = 0; c < model->rank; c++)
        model->components[c].share = shares[c];
}

void set_features(Model *model, const Dataset *dataset, const Weights *weights)
{
    model->rules.input = weights->input;
    model->n_features = weights->n_features;
    model->feature_names = dataset->feature_names;
    model->displays = dataset->displays;
    model->idf = weights->idf;
    model->sample_counts = model->fitted ? weights->counts : NULL;
    model->total_weight = weights->total_weight;
    model->least_weight = model->fitted ? weights->least_weight : 0;
    model->waiting = weights->waiting;
}
