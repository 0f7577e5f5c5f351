#include "postgres.h"

#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "score/cache.h"

#include <malloc.h>

#include "host/settings.h"

/* A row can need two models and their words. Were one dropped, every row would load it again. */
#define ENTRIES_IN_USE 3

static MemoryContext cache_memory;
static HTAB *entries;
static dlist_head by_last_use = DLIST_STATIC_INIT(by_last_use); /* the latest is first */
static size_t total_bytes;
static int n_statements; /* call sites that may call again */

/* The version that was last loaded, which may have no entry yet. */
static Oid latest_table;
static uint8 latest_key[DIGEST_BYTES];

static void evict(CacheEntry *entry)
{
    total_bytes -= entry->bytes;
    dlist_delete(&entry->link);
    job_delete(entry->memory);
    (void)hash_search(entries, entry->key, HASH_REMOVE, NULL);
}

/* Evicts the entries that were used longest ago, but never a pinned one. */
static void trim(size_t limit, int n_spared)
{
    dlist_mutable_iter each;
    size_t kept = 0;

    if (total_bytes <= limit)
        return;
    dlist_foreach_modify(each, &by_last_use)
    {
        CacheEntry *entry = dlist_container(CacheEntry, link, each.cur);

        if (n_spared-- > 0 || entry->pins > 0 || kept + entry->bytes <= limit)
            kept += entry->bytes;
        else
            evict(entry);
    }
}

static void trim_to_setting(void)
{
    trim((size_t)cache_size_setting * 1024, n_statements > 0 ? ENTRIES_IN_USE : 0);
}

static void unpin(void *argument)
{
    CacheEntry *entry = argument;

    if (--entry->pins == 0 && !entry->content)
        evict(entry);
    trim_to_setting();
}

/* Counts an entry's memory anew. */
static void measure(CacheEntry *entry)
{
    total_bytes -= entry->bytes;
    entry->bytes = MemoryContextMemAllocated(entry->memory->heap.context, true);
    total_bytes += entry->bytes;
}

static CacheEntry *add_entry(Job *job, const uint8 *key)
{
    Job *memory = job_create(job->heap.context, 1);
    CacheEntry *entry = hash_search(entries, key, HASH_ENTER, NULL);

    *entry = (CacheEntry){.memory = memory};
    memcpy(entry->key, key, DIGEST_BYTES);
    if (memcmp(key, latest_key, DIGEST_BYTES) == 0)
        entry->active_in = latest_table;
    MemoryContextSetParent(memory->heap.context, cache_memory);
    MemoryContextSetIdentifier(memory->heap.context, "cached");
    dlist_push_head(&by_last_use, &entry->link);
    measure(entry);
    return entry;
}

CacheEntry *cache_pin(Job *job, const uint8 *key)
{
    MemoryContextCallback *callback = MemoryContextAlloc(job->heap.context, sizeof(*callback));

    if (!cache_memory)
        cache_memory = AllocSetContextCreate(TopMemoryContext, "nnmf cache", ALLOCSET_SMALL_SIZES);
    if (!entries)
        entries = hash_create("nnmf cache keys", 16,
                              &(HASHCTL){.keysize = DIGEST_BYTES,
                                         .entrysize = sizeof(CacheEntry),
                                         .hcxt = cache_memory},
                              HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);

    CacheEntry *entry = hash_search(entries, key, HASH_FIND, NULL);

    /* Nothing may fail between adding an entry and arranging for its end. */
    entry = entry ? entry : add_entry(job, key);
    dlist_move_head(&by_last_use, &entry->link);
    *callback = (MemoryContextCallback){.func = unpin, .arg = entry};
    MemoryContextRegisterResetCallback(job->heap.context, callback);
    entry->pins++;
    return entry;
}

Job *cache_begin_part(Job *job, const CacheEntry *entry)
{
    Job *part = job_create(job->heap.context, 1);

    if (entry)
        heap_use_budget(&part->heap, &entry->memory->budget);
    part->heap.is_lasting = true;
    MemoryContextSetIdentifier(part->heap.context, "cached");
    return part;
}

void cache_keep_part(CacheEntry *entry, Job *part)
{
    Assert(entry->pins > 0);
    if (part->heap.budget == &part->budget)
        MemoryContextSetParent(part->heap.context, entry->memory->heap.context);
    else
        job_move(part, entry->memory);
    measure(entry);
    trim_to_setting();
}

static void end_statement(void *argument)
{
    n_statements--;
    trim_to_setting();
}

void cache_serve_statement(MemoryContext statement)
{
    MemoryContextCallback *callback = MemoryContextAlloc(statement, sizeof(*callback));

    *callback = (MemoryContextCallback){.func = end_statement};
    MemoryContextRegisterResetCallback(statement, callback);
    n_statements++;
}

void cache_note_active(Oid table, const uint8 *key)
{
    CacheEntry *superseded = NULL;
    dlist_iter each;

    latest_table = table;
    memcpy(latest_key, key, DIGEST_BYTES);
    dlist_foreach(each, &by_last_use)
    {
        CacheEntry *entry = dlist_container(CacheEntry, link, each.cur);

        if (memcmp(entry->key, key, DIGEST_BYTES) == 0)
            entry->active_in = table;
        else if (entry->active_in == table)
            superseded = entry;
    }
    if (superseded) {
        superseded->active_in = InvalidOid;
        dlist_move_tail(&by_last_use, &superseded->link);
    }
}

void cache_clear(void)
{
    trim(0, 0);
#ifdef __GLIBC__
    /* The C library would keep much of it from the system. */
    (void)malloc_trim(0);
#endif
}
