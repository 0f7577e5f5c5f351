/*
 * What a session keeps between calls: open models and stemmed words. The key is a digest of what
 * an entry is made from, so only someone who holds a model's value can ask for that model.
 */
#pragma once

#include "host/job.h"
#include "model/format.h"

typedef struct CacheEntry {
    uint8 key[DIGEST_BYTES];
    void *content; /* the caller's to set; an entry without any goes when it is unpinned */
    Job *memory;
    size_t bytes;
    int pins;
    Oid active_in; /* the named model whose active version it was when that was last loaded */
    dlist_node link;
} CacheEntry;

/* Finds an entry or makes an empty one, which then stays at least until the job ends. */
CacheEntry *cache_pin(Job *job, const uint8 *key);

/* Memory for an entry. It ends with the job until it is kept, so an error leaves nothing behind.
 * It counts with the entry's other parts against nnmf.max_memory, or by itself if that is NULL. */
Job *cache_begin_part(Job *job, const CacheEntry *entry);
void cache_keep_part(CacheEntry *entry, Job *part);

/* Until this memory goes, the few entries that were used last may exceed nnmf.cache_size. */
void cache_serve_statement(MemoryContext statement);

/* Tells of a named model's active version. The one that it supersedes is then the first to go. */
void cache_note_active(Oid table, const uint8 *key);

/* Gives back all that no running call holds. */
void cache_clear(void);
