#include "postgres.h"

#include "input/text/stemmer.h"
#include "score/word_cache.h"
#include "util/arena.h"

/* Past this, the words are forgotten. The common ones are soon back. */
#define MAX_WORD_CACHE_BYTES ((size_t)48 << 20)

typedef struct WordCache {
    Vocabulary *vocabulary;
    uint64 generation;
} WordCache;

/* Moves the words to the job, so that an error drops them rather than leave half a document. */
static WordCache *borrow_words(OpenModel *open, CacheEntry *entry)
{
    WordCache *cache = entry->content;

    entry->content = NULL;
    if (cache) {
        Job *memory = cache->vocabulary->memory;

        job_move(memory, open->job);
        if (cache->generation == stemmer_generation() &&
            memory->heap.used <= memory->heap.limit / 2)
            return cache;
        job_delete(memory);
    }

    Job *memory = cache_begin_part(open->job, entry);

    cache = ALLOCATE(&memory->runtime, WordCache, 1);
    cache->generation = stemmer_generation();
    cache->vocabulary =
        vocabulary_create(memory, KIND_DOCUMENT, &open->model->rules.text, InvalidOid);
    return cache;
}

void read_one_document(OpenModel *open, Datum document, bool is_text, Dataset *single)
{
    CacheEntry *entry = cache_pin(open->job, model_words_key(open));
    WordCache *cache = borrow_words(open, entry);
    const Vocabulary *vocabulary = cache->vocabulary;

    if (is_text)
        lexicon_add_text(vocabulary->lexicon, DatumGetTextPP(document));
    else
        lexicon_add_tsvector(vocabulary->lexicon, DatumGetTSVector(document));
    *single->matrix.samples =
        arena_copy_sample(&open->job->runtime, &(Arena){0}, lexicon_count(vocabulary->lexicon));
    single->unsorted_names = vocabulary->features->interner;
    if (vocabulary->memory->heap.used <= MAX_WORD_CACHE_BYTES) {
        entry->content = cache;
        cache_keep_part(entry, vocabulary->memory);
    }
}
