#include "postgres.h"

#include "miscadmin.h"

#include "input/vocabulary.h"
#include "util/arena.h"

Vocabulary *vocabulary_create(Job *memory, const Options *options, const Interner *known,
                              bool sees_unknown)
{
    Vocabulary *vocabulary = ALLOCATE(&memory->runtime, Vocabulary, 1);
    bool has_documents = options->kind == KIND_DOCUMENT;
    Interner *numbering = unconstify(Interner *, known);

    *vocabulary = (Vocabulary){memory, known};
    if (sees_unknown || !has_documents || options->ngrams > 1) {
        vocabulary->features = keys_create(&memory->runtime, InvalidOid);
        numbering = vocabulary->features->interner;
    }
    if (has_documents)
        vocabulary->lexicon = lexicon_create(memory, options, numbering);
    return vocabulary;
}

int32 *vocabulary_match(Vocabulary *vocabulary)
{
    if (!vocabulary->features)
        return NULL;

    const Interner *own = vocabulary->features->interner;
    int32 count = interner_count(own);

    RESERVE(&vocabulary->memory->runtime, vocabulary->matches, vocabulary->room, (int64)count + 1);
    for (int32 i = (int32)vocabulary->n_matched; i < count; i++) {
        vocabulary->matches[i] =
            interner_find(vocabulary->known, interner_key(own, i), interner_key_length(own, i));
        CHECK_FOR_INTERRUPTS();
    }
    vocabulary->n_matched = count;
    return vocabulary->matches;
}
