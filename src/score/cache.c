#include "postgres.h"

#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "score/cache.h"

/* Only the entries that are in use may exceed this. */
#define MAX_CACHE_BYTES ((size_t)256 << 20)

/* An entry's memory contexts take about this much beside the blocks that are counted. */
#define ENTRY_OVERHEAD ((size_t)64 << 10)

/* A row can need two models and their words. They stay at any size, or every row would load them.
 */
#define FEWEST_ENTRIES 3

static HTAB *entries;
static dlist_head by_last_use = DLIST_STATIC_INIT(by_last_use); /* the latest is first */
static size_t total_bytes;

static void evict(CacheEntry *entry)
{
    total_bytes -= entry->bytes;
    dlist_delete(&entry->link);
    job_delete(entry->memory);
    (void)hash_search(entries, entry->key, HASH_REMOVE, NULL);
}

static void unpin(void *argument)
{
    CacheEntry *entry = argument;

    if (--entry->pins == 0 && !entry->content)
        evict(entry);
}

CacheEntry *cache_pin(Job *job, const uint8 *key)
{
    if (!entries)
        entries = hash_create("nnmf cache", 16,
                              &(HASHCTL){.keysize = DIGEST_BYTES, .entrysize = sizeof(CacheEntry)},
                              HASH_ELEM | HASH_BLOBS);

    CacheEntry *entry = hash_search(entries, key, HASH_FIND, NULL);

    if (!entry) {
        Job *memory = job_create(job->heap.context, 1);

        entry = hash_search(entries, key, HASH_ENTER, NULL);
        *entry = (CacheEntry){.memory = memory, .bytes = ENTRY_OVERHEAD};
        total_bytes += entry->bytes;
        memcpy(entry->key, key, DIGEST_BYTES);
        MemoryContextSetParent(memory->heap.context, TopMemoryContext);
        dlist_push_head(&by_last_use, &entry->link);
    }
    dlist_move_head(&by_last_use, &entry->link);
    job_on_end(job, unpin, entry);
    entry->pins++;
    return entry;
}

Job *cache_begin_part(Job *job, const CacheEntry *entry)
{
    Job *part = job_create(job->heap.context, 1);

    heap_use_budget(&part->heap, &entry->memory->budget);
    return part;
}

void cache_keep_part(CacheEntry *entry, Job *part)
{
    dlist_mutable_iter each;
    size_t kept = 0;
    int count = 0;

    Assert(entry->pins > 0);
    job_move(part, entry->memory);
    total_bytes -= entry->bytes;
    entry->bytes = entry->memory->budget.used + ENTRY_OVERHEAD;
    total_bytes += entry->bytes;
    if (total_bytes <= MAX_CACHE_BYTES)
        return;
    dlist_foreach_modify(each, &by_last_use)
    {
        CacheEntry *other = dlist_container(CacheEntry, link, each.cur);

        kept += other->bytes;
        if (++count > FEWEST_ENTRIES && kept > MAX_CACHE_BYTES && other->pins == 0)
            evict(other);
    }
}
