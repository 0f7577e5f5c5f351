#include "postgres.h"

#include "input/text/stemmer.h"
#include "input/vocabulary.h"
#include "score/word_cache.h"

/* Past this, the words are forgotten. The common ones are soon back. */
#define MAX_WORD_CACHE_BYTES ((size_t)48 << 20)

typedef struct WordCache {
    Job *memory;
    Vocabulary *vocabulary;
    uint64 generation;
    size_t counted; /* towards the model's size in the cache */
} WordCache;

/* Moves the cache to the job, so that an error drops it rather than leave half a document in it. */
static WordCache *borrow_cache(Job *job, OpenModel *open)
{
    WordCache *cache = open->words;

    open->words = NULL;
    if (cache) {
        open->memory->heap.used -= cache->counted;
        MemoryContextSetParent(cache->memory->heap.context, job->heap.context);
        cache->memory->heap.limit = job->heap.limit;
        if (cache->generation == stemmer_generation())
            return cache;
    }

    Job *memory = job_create(job->heap.context, 1);

    cache = ALLOCATE(&memory->runtime, WordCache, 1);
    *cache = (WordCache){memory, .generation = stemmer_generation()};
    cache->vocabulary = vocabulary_create(memory, &open->options, model_features(open), true);
    return cache;
}

static void return_cache(OpenModel *open, WordCache *cache)
{
    const Heap *heap = &cache->memory->heap;

    if (open->words || heap->used > Min(MAX_WORD_CACHE_BYTES, heap->limit / 2))
        return;
    open->words = cache;
    cache->counted = heap->used;
    model_adopt(open, cache->memory, cache->counted);
}

Sample document_for_model(Job *job, OpenModel *open, Datum document, bool is_text)
{
    WordCache *cache = borrow_cache(job, open);
    Lexicon *lexicon = cache->vocabulary->lexicon;

    if (is_text)
        lexicon_add_text(lexicon, DatumGetTextPP(document));
    else
        lexicon_add_tsvector(lexicon, DatumGetTSVector(document));

    Sample counts = lexicon_count(lexicon);
    Entry *entries = ALLOCATE(&job->runtime, Entry, counts.count);
    const int32 *in_model = vocabulary_match(cache->vocabulary);

    for (int32 i = 0; i < counts.count; i++)
        entries[i] = (Entry){in_model[counts.entries[i].index], counts.entries[i].value};
    return_cache(open, cache);
    return (Sample){.entries = entries, .count = counts.count};
}
