#include "postgres.h"

#include "scan/stages/stage.h"
#include <float.h>

static const Codec checker = {&message_subject};

static void codec_summary(Codec *codec, void *content)
{
    Summary *summary = content;

    codec_frame(codec, &summary->frame);
    codec_count(codec, &summary->n_samples, MAX_COUNT);
    codec_count(codec, &summary->n_empty_samples, summary->n_samples);
    codec_count(codec, &summary->n_nonzeros, MAX_COUNT);
    codec_numbers(codec, &summary->total_weight, 1, 0,
                  2 * MAX_SAMPLE_WEIGHT * (double)summary->n_samples);
    codec_numbers(codec, &summary->least_weight, 1, DBL_TRUE_MIN, INFINITY);
    stages[summary->frame.stage]->codec(codec, summary);
}

static const MessageFormat format = {{'N', 'N', 'S', 'M'}, codec_summary};

Accumulator *accumulator_create(Runtime *runtime, const Frame *frame)
{
    Accumulator *accumulator = ALLOCATE(runtime, Accumulator, 1);

    *accumulator = (Accumulator){runtime, {*frame, .least_weight = INFINITY}};
    stages[frame->stage]->begin(accumulator);
    return accumulator;
}

void add_count(int64 *total, int64 part)
{
    *total += part;
    require_intact(&checker, *total <= MAX_COUNT, "A count is out of range.");
}

const char *accumulator_copy(Accumulator *accumulator, const char *string)
{
    return arena_copy_string(accumulator->runtime, &accumulator->copies, string, strlen(string));
}

void accumulator_add(Accumulator *accumulator, const Summary *part)
{
    Summary *total = &accumulator->total;

    require_intact(&checker, memcmp(&total->frame, &part->frame, sizeof(Frame)) == 0,
                   "It belongs to another pass.");
    add_count(&total->n_samples, part->n_samples);
    add_count(&total->n_empty_samples, part->n_empty_samples);
    add_count(&total->n_nonzeros, part->n_nonzeros);
    total->total_weight += part->total_weight;
    total->least_weight = fmin(total->least_weight, part->least_weight);
    stages[total->frame.stage]->merge(accumulator, part);
}

Accumulator *accumulator_add_message(Job *job, Accumulator *accumulator, const bytea *message)
{
    Job *decoding = job_create_part(job);
    Summary part = {0};

    message_decode(&decoding->runtime, &format, message, &part);
    accumulator = accumulator ? accumulator : accumulator_create(&job->runtime, &part.frame);
    accumulator_add(accumulator, &part);
    job_delete(decoding);
    return accumulator;
}

Summary accumulator_summary(Accumulator *accumulator)
{
    const StageSpec *stage = stages[accumulator->total.frame.stage];

    if (stage->finish)
        stage->finish(accumulator);
    return accumulator->total;
}

bytea *accumulator_message(Runtime *runtime, Accumulator *accumulator)
{
    Summary summary = accumulator_summary(accumulator);

    return message_encode(runtime, &format, &summary);
}
