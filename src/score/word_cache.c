#include "postgres.h"

#include "input/text/configuration.h"
#include "input/text/counting.h"
#include "score/word_cache.h"

/* Past this, the words are forgotten. The common ones are soon back. */
#define MAX_WORD_CACHE_BYTES ((size_t)48 << 20)

typedef struct WordCache {
    Lexicon *lexicon;
    Counter counter;
    uint64 generation;
} WordCache;

/* Moves the words to the job, so that an error drops them rather than leave half a document. */
static WordCache *borrow_words(OpenModel *open, CacheEntry *entry, bool of_lexemes)
{
    WordCache *cache = entry->content;

    entry->content = NULL;
    if (cache) {
        Job *memory = cache->lexicon->job;

        job_move(memory, open->job);
        if (cache->generation == configuration_generation() &&
            memory->heap.used <= memory->heap.limit / 2)
            return cache;
        job_delete(memory);
    }

    Job *memory = cache_begin_part(open->job, entry);

    cache = ALLOCATE(&memory->runtime, WordCache, 1);
    cache->generation = configuration_generation();
    cache->lexicon = lexicon_create(memory, &open->model->rules.text, of_lexemes);
    return cache;
}

void read_one_document(OpenModel *open, Columns columns, bool is_text, Dataset *single)
{
    Runtime *runtime = &open->job->runtime;

    uint8 key[DIGEST_BYTES];

    /* Text and lexemes have a lexicon each. */
    memcpy(key, model_words_key(open), DIGEST_BYTES);
    key[0] ^= is_text;

    CacheEntry *entry = cache_pin(open->job, key);
    WordCache *cache = borrow_words(open, entry, !is_text);
    Lexicon *lexicon = cache->lexicon;
    Sequence words = read_document(runtime, lexicon, columns);

    *single->matrix.samples = count_document(runtime, lexicon, &cache->counter, words);
    single->unsorted_names = lexicon->features;
    if (lexicon->job->heap.used <= MAX_WORD_CACHE_BYTES) {
        entry->content = cache;
        cache_keep_part(entry, lexicon->job);
    }
}
