#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"

#include "core/data/random.h"
#include "util/arena.h"
#include "util/interner.h"

/* Most ids and words are short enough to lie in their slot, and need no second cache miss. */
typedef struct __attribute__((packed)) Key {
    union {
        uint64 short_bytes;
        const char *long_bytes;
    };
    int32 length;
} Key;

#define IS_SHORT(key) ((key).length <= (int32)sizeof(uint64))

typedef struct Slot {
    Key key;
    uint32 number : 31;
    uint32 status : 1;
} Slot;

static inline uint64 load_word(const char *bytes)
{
    uint64 word;

    memcpy(&word, bytes, sizeof(word));
    return word;
}

/* Two loads cover all but the longest words. */
#define IS_MEDIUM(key) ((key).length <= 2 * (int32)sizeof(uint64))
#define TAIL(key) load_word((key).long_bytes + (key).length - sizeof(uint64))

static inline uint32 hash_key(Key key)
{
    if (IS_SHORT(key))
        return (uint32)random_branch(key.short_bytes, 0);
    if (IS_MEDIUM(key))
        return (uint32)random_branch(random_branch(load_word(key.long_bytes), 0) ^ TAIL(key), 0);
    return hash_bytes((const unsigned char *)key.long_bytes, key.length);
}

static inline bool keys_equal(Key a, Key b)
{
    if (a.length != b.length || IS_SHORT(a))
        return (a.length == b.length) & (a.short_bytes == b.short_bytes);
    if (IS_MEDIUM(a))
        return (load_word(a.long_bytes) == load_word(b.long_bytes)) & (TAIL(a) == TAIL(b));
    return memcmp(a.long_bytes, b.long_bytes, a.length) == 0;
}

#define SH_PREFIX slots
#define SH_ELEMENT_TYPE Slot
#define SH_KEY_TYPE Key
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_key(key)
#define SH_EQUAL(table, a, b) keys_equal(a, b)
#define SH_SCOPE static inline
#define SH_USE_NONDEFAULT_ALLOCATOR
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static inline void *slots_allocate(slots_hash *table, Size size)
{
    Runtime *runtime = table->private_data;

    return runtime->allocate(runtime, 1, size);
}

static inline void slots_free(slots_hash *table, void *pointer)
{
    RELEASE((Runtime *)table->private_data, pointer);
}

typedef struct StoredKey {
    int32 length;
    char bytes[FLEXIBLE_ARRAY_MEMBER];
} StoredKey;

struct Interner {
    Runtime *runtime;
    slots_hash table;
    Arena arena;
    StoredKey **keys;
    int64_t capacity;
};

/* The table is copied, so that the whole interner lies in the runtime's memory. */
static slots_hash empty_table(Runtime *runtime, int32 expected)
{
    slots_hash *created = slots_create(CurrentMemoryContext, 2 * (uint32)Max(expected, 4), runtime);
    slots_hash table = *created;

    pfree(created);
    return table;
}

Interner *interner_create(Runtime *runtime, int32 expected)
{
    Interner *interner = ALLOCATE(runtime, Interner, 1);

    interner->table = empty_table(runtime, expected);
    interner->runtime = runtime;
    return interner;
}

void interner_release(Interner *interner)
{
    Runtime *runtime = interner->runtime;

    RELEASE(runtime, interner->table.data);
    arena_release(runtime, &interner->arena);
    RELEASE(runtime, interner->keys);
    RELEASE(runtime, interner);
}

/*
 * Packs up to eight bytes into a word, by overlapping loads that need few branches. Strings of one
 * length give different words.
 */
static inline uint64 pack_short(const char *bytes, int32 length)
{
    uint32 head, tail;

    if (length < (int32)sizeof(uint32))
        return length == 0 ? 0
                           : (uint64)(uint8)bytes[0] | (uint64)(uint8)bytes[length / 2] << 8 |
                                 (uint64)(uint8)bytes[length - 1] << 16;
    memcpy(&head, bytes, sizeof(head));
    memcpy(&tail, bytes + length - sizeof(tail), sizeof(tail));
    return (uint64)tail << 32 | head;
}

static inline Key make_key(const char *bytes, int32 length)
{
    Key key = {.length = length};

    if (IS_SHORT(key))
        key.short_bytes = pack_short(bytes, length);
    else
        key.long_bytes = bytes;
    return key;
}

int32 interner_find(const Interner *interner, const char *bytes, int32 length)
{
    const Slot *slot =
        slots_lookup(unconstify(slots_hash *, &interner->table), make_key(bytes, length));

    return slot ? (int32)slot->number : NOT_FOUND;
}

static inline void prefetch_slot(const slots_hash *table, const char *bytes, int32 length)
{
    __builtin_prefetch(&table->data[hash_key(make_key(bytes, length)) & table->sizemask]);
}

void interner_prefetch(const Interner *interner, const char *bytes, int32 length)
{
    prefetch_slot(&interner->table, bytes, length);
}

#define LOOKUPS_AT_ONCE 32

void interner_find_all(const Interner *interner, const Span *spans, int32 count, int32 *numbers)
{
    slots_hash *table = unconstify(slots_hash *, &interner->table);
    Key keys[LOOKUPS_AT_ONCE];
    uint32 hashes[LOOKUPS_AT_ONCE];

    for (int32 first = 0; first < count; first += LOOKUPS_AT_ONCE) {
        int group = Min(LOOKUPS_AT_ONCE, count - first);

        for (int i = 0; i < group; i++) {
            keys[i] = make_key(spans[first + i].bytes, spans[first + i].length);
            hashes[i] = hash_key(keys[i]);
            __builtin_prefetch(&table->data[hashes[i] & table->sizemask]);
        }
        for (int i = 0; i < group; i++) {
            const Slot *slot = slots_lookup_hash(table, keys[i], hashes[i]);

            numbers[first + i] = slot ? (int32)slot->number : NOT_FOUND;
        }
    }
}

static void index_key(slots_hash *table, Key key, int32 number)
{
    bool found;

    slots_insert(table, key, &found)->number = number;
}

/*
 * Moves the keys to a larger table. The table could grow by itself, but that could not be
 * cancelled.
 */
static void grow(Interner *interner)
{
    slots_hash table = empty_table(interner->runtime, interner_count(interner));

    /* In the order of their slots, the keys go to places that are near each other too. */
    for (const Slot *each = interner->table.data, *end = each + interner->table.size; each < end;
         each++) {
        const Slot *soon = each + Min(LOOKUPS_AT_ONCE, end - 1 - each);

        __builtin_prefetch(soon->key.long_bytes);
        if (each->status == slots_SH_IN_USE)
            index_key(&table, each->key, (int32)each->number);
        CHECK_FOR_INTERRUPTS();
    }
    RELEASE(interner->runtime, interner->table.data);
    interner->table = table;
}

void refuse_many_keys(void)
{
    ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
            errmsg("source has more than %d samples or features", MAX_INTERNED_KEYS),
            errhint("Fit on a part of the data."));
}

static pg_noinline int32 add_new(Interner *interner, const char *bytes, int32 length)
{
    int32 number = interner_count(interner);

    if (number == MAX_INTERNED_KEYS)
        refuse_many_keys();

    StoredKey *stored =
        arena_take(interner->runtime, &interner->arena, sizeof(StoredKey) + length + 1);

    stored->length = length;
    memcpy(stored->bytes, bytes, length);
    RESERVE(interner->runtime, interner->keys, interner->capacity, number + 1);
    interner->keys[number] = stored;
    /* Lookups far outnumber inserts, and are fastest in a table that is at most half full. */
    if ((uint64)number * 2 > interner->table.size)
        grow(interner);
    index_key(&interner->table, make_key(stored->bytes, length), number);
    return number;
}

int32 interner_add(Interner *interner, const char *bytes, int32 length)
{
    int32 number = interner_find(interner, bytes, length);

    return number != NOT_FOUND ? number : add_new(interner, bytes, length);
}

void interner_add_all(Interner *interner, const Span *spans, int32 count, int32 *numbers)
{
    interner_find_all(interner, spans, count, numbers);
    for (int32 i = 0; i < count; i++)
        if (numbers[i] == NOT_FOUND)
            numbers[i] = interner_add(interner, spans[i].bytes, spans[i].length);
}

int32 interner_count(const Interner *interner)
{
    return (int32)interner->table.members;
}

const char *interner_key(const Interner *interner, int32 number)
{
    return interner->keys[number]->bytes;
}

int32 interner_key_length(const Interner *interner, int32 number)
{
    return interner->keys[number]->length;
}
