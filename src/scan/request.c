#include "postgres.h"

#include <float.h>

#include "input/label_names.h"
#include "model/states.h"
#include "scan/stages/stage.h"

static void codec_seeds(Codec *codec, const Frame *frame, Steering *steering)
{
    codec_choice(codec, &steering->count, frame->rank + 1);
    if (codec->mode == CODEC_READ)
        steering->seeds = ALLOCATE(codec->runtime, Seeds, steering->count);
    for (Seeds *each = steering->seeds; each < steering->seeds + steering->count; each++) {
        codec_int32(codec, &each->count);
        codec_int32s(codec, &each->features, each->count);
        for (int32 i = 0; i < each->count; i++)
            require_intact(codec, each->features[i] >= 0 && each->features[i] < frame->n_features,
                           "A seed is out of range.");
    }
}

static void codec_request(Codec *codec, void *content)
{
    Request *request = content;
    const Frame *frame = &request->frame;
    Summing *summing = &request->summing;

    codec_frame(codec, &request->frame);
    if (codec->mode == CODEC_READ)
        request->rules.input = lone_block(codec->runtime, (InputBlock){frame->kind});
    if (codec_present(codec, is_mixed(&request->rules.input)))
        codec_further_blocks(codec, &request->rules.input, frame->n_features);
    codec_rules(codec, &request->rules);
    codec_int64(codec, &request->seed);
    codec_choice(codec, &request->label_equality, N_LABEL_EQUALITIES);
    codec_flag(codec, &request->has_label_sets);
    codec_flag(codec, &request->samples_texts);
    codec_int32(codec, &request->n_columns);
    codec_strings(codec, &request->column_names, request->n_columns, false);
    if (codec_present(codec, request->feature_names) || frame->kind != KIND_DENSE)
        codec_strings(codec, &request->feature_names, frame->n_features, false);
    codec_strings(codec, &request->label_names, frame->n_labels, false);
    if (frame->stage == STAGE_COUNTING)
        codec_doubles(codec, &request->fractions, 1 + (int64)frame->n_labels);
    if (codec_present(codec, request->idf))
        codec_doubles(codec, &request->idf, frame->n_features);
    codec_numbers(codec, &request->held_part, 1, 0, 1);
    if (stages[frame->stage]->has_sums && codec_present(codec, summing->lows)) {
        codec_doubles(codec, &summing->lows, frame->n_features);
        codec_doubles(codec, &summing->highs, frame->n_features);
    }
    if (!stages[frame->stage]->has_basis)
        return;
    codec_family(codec, &request->family);
    codec_family(codec, &request->adder);
    codec_packed(codec, &request->basis, frame->n_features, frame->rank);
    if (scores_by_state(request->family))
        codec_state_for_scoring(codec, request->family, &request->state, frame->rank);
    if (codec_present(codec, summing->totals))
        codec_doubles(codec, &summing->totals, frame->n_features);
    if (!request->adder->reconstructs)
        codec_doubles(codec, &summing->costs, frame->rank + 1);
    codec_double(codec, &summing->unit);
    codec_seeds(codec, frame, &summing->steering);
}

static const MessageFormat format = {{'N', 'N', 'R', 'Q'}, codec_request};

bytea *request_encode(Runtime *runtime, Request *request)
{
    request->frame.request_checksum = 0;

    bytea *message = message_encode(runtime, &format, request);

    request->frame.request_checksum = message_checksum(message);
    return message;
}

static void check_scoring(const Codec *codec, const Request *request)
{
    const Family *adder = request->adder;
    bool is_signed = request->rules.negatives == NEGATIVES_ALLOW;

    require_suited(codec,
                   adder->add && request->family->reconstructs == adder->reconstructs &&
                       (adder->reconstructs || request->frame.n_labels == request->frame.rank) &&
                       !(is_signed && adder->needs_non_negative));
    for (int32 b = 1; b < request->rules.input.count; b++)
        require_suited(codec, family_takes(adder, request->rules.input.items[b].kind) &&
                                  request->family == adder);
    check_range(codec, request->summing.totals, request->frame.n_features, 0, DBL_MAX);
    check_range(codec, &request->summing.unit, 1, DBL_TRUE_MIN, MAX_MAGNITUDE);
    check_range(codec, request->summing.costs, request->frame.rank + 1, 0, INFINITY);
    check_learned(codec, request->family, &request->basis, request->state, &request->rules);
    if (!is_signed && adder->reconstructs && !is_mixed(&request->rules.input))
        check_packed(codec, &request->basis, false);
}

Request request_decode(Runtime *runtime, const bytea *message)
{
    const Codec *codec = &(Codec){&message_subject, CODEC_READ, runtime};
    Request request = {0};
    Frame *frame = &request.frame;
    const Rules *rules = &request.rules;

    message_decode(runtime, &format, message, &request);
    frame->request_checksum = message_checksum(message);
    check_rules(codec, rules);
    require_intact(codec,
                   rules->missing == MISSING_ERROR && rules->objective.loss == LOSS_FROBENIUS &&
                       !rules->objective.signed_scores &&
                       (stages[frame->stage]->has_sums && is_weighted(&rules->input)) ==
                           (request.idf != NULL),
                   "Its options do not match the rest.");
    for (int32 b = 1; b < rules->input.count; b++)
        require_suited(codec, (rules->input.items[b].weight > 0) == stages[frame->stage]->has_sums);
    check_strings(codec, request.column_names, request.n_columns);
    check_distinct_strings(codec, request.feature_names, frame->n_features);
    check_distinct_strings(codec, request.label_names, frame->n_labels);
    check_range(codec, request.fractions, 1 + (int64)frame->n_labels, 0, 1);
    check_range(codec, request.summing.lows, frame->n_features, -MAX_MAGNITUDE, MAX_MAGNITUDE);
    check_range(codec, request.summing.highs, frame->n_features, -MAX_MAGNITUDE, MAX_MAGNITUDE);
    check_multipliers(codec, request.idf, frame->n_features, rules);
    if (stages[frame->stage]->has_basis)
        check_scoring(codec, &request);
    return request;
}
