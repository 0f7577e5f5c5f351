#include "postgres.h"

#include "input/text/counting.h"
#include "input/text/lexicon.h"
#include "util/utf8.h"

static List *read_features(Lexicon *lexicon, const NameIndex *known, const char *utf8)
{
    Runtime *runtime = &lexicon->job->runtime;
    struct varlena *column = (struct varlena *)DatumGetPointer(utf8_to_text(utf8));
    Sequence words = read_document(runtime, lexicon, (Columns){&column, 1});
    Counter counter = {0};
    Sample sample = count_document(runtime, lexicon, &counter, words);
    List *stems = NIL, *pairs = NIL;

    for (const Entry *each = sample.entries; each < sample.entries + sample.count; each++) {
        const char *name = interner_key(lexicon->features, each->index);
        int32 feature = name_index_find(known, name);

        if (feature != NOT_FOUND && !(lexicon->has_pieces && *name == '[')) {
            List **list = strchr(name, ' ') ? &pairs : &stems;

            *list = lappend_int(*list, feature);
        }
    }
    void *blocks[] = {words.words, sample.entries, counter.counts, counter.marks, counter.groups};

    for (size_t i = 0; i < lengthof(blocks); i++)
        RELEASE(runtime, blocks[i]);
    return pairs ? pairs : stems;
}

List *find_features(Lexicon *lexicon, const NameIndex *known, const char *utf8)
{
    List *features = lexicon ? read_features(lexicon, known, utf8) : NIL;
    int32 named = name_index_find(known, utf8);

    return features || named == NOT_FOUND ? features : list_make1_int(named);
}
