#include "postgres.h"

#include "model/ancestry.h"

/* An edit of a named model is made in far fewer steps than this. */
#define MOST_PARENTS 256

Ancestry ancestry_including(Runtime *runtime, Ancestry ancestry, Stamp own)
{
    Ancestry whole = {.first_fit = ancestry.first_fit ? ancestry.first_fit : own,
                      .last_fit = ancestry.last_fit ? ancestry.last_fit : own,
                      .last_edit = ancestry.last_edit ? ancestry.last_edit : own,
                      .last_given = ancestry.last_given ? ancestry.last_given : own,
                      .count = Min(ancestry.count + 1, MOST_PARENTS)};

    whole.parents = ALLOCATE(runtime, Stamp, whole.count);
    for (int32 i = 0; i < whole.count; i++)
        whole.parents[i] = i == 0 ? own : ancestry.parents[i - 1];
    return whole;
}

Ancestry ancestry_after(Ancestry ancestry, Step step)
{
    if (step == STEP_FIT)
        ancestry.last_given = 0;
    if (step == STEP_FIT || step == STEP_REFRESH)
        ancestry.last_fit = 0;
    if (step == STEP_EDIT)
        ancestry.last_edit = 0;
    return ancestry;
}

bool ancestry_has(const Ancestry *ancestry, Stamp stamp)
{
    for (int32 i = 0; i < ancestry->count; i++)
        if (ancestry->parents[i] == stamp)
            return true;
    return false;
}

void codec_ancestry(Codec *codec, Ancestry *ancestry)
{
    codec_int64(codec, &ancestry->first_fit);
    codec_int64(codec, &ancestry->last_fit);
    codec_int64(codec, &ancestry->last_edit);
    codec_int64(codec, &ancestry->last_given);
    codec_choice(codec, &ancestry->count, MOST_PARENTS + 1);
    codec_int64s(codec, &ancestry->parents, ancestry->count);
}
