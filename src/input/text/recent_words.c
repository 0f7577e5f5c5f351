#include "postgres.h"

#include "port/pg_bitutils.h"

#include "input/text/recent_words.h"

#define MOST_SLOTS (1 << 15)

/* The bytes of a short word, with zeros after them. */
typedef struct RecentWord {
    uint64 head;
    uint32 tail;
    int32 number;
} RecentWord;

StaticAssertDecl(offsetof(RecentWord, number) == READABLE_BYTES, "a slot holds what can be read");

RecentWords recent_words_create(Runtime *runtime, int64 text_bytes)
{
    uint32 size = pg_nextpower2_32((uint32)Min(MOST_SLOTS, text_bytes / 8 + 1));

    return (RecentWords){ALLOCATE(runtime, RecentWord, size), size - 1};
}

static inline RecentWord key_of(Span word)
{
    static const uint8 masks[2 * READABLE_BYTES] = {[0 ... READABLE_BYTES - 1] = 0xFF};
    const uint8 *mask = masks + READABLE_BYTES - Min(word.length, READABLE_BYTES);
    uint64 head, head_mask;
    uint32 tail, tail_mask;

    memcpy(&head, word.bytes, sizeof(head));
    memcpy(&head_mask, mask, sizeof(head));
    memcpy(&tail, word.bytes + sizeof(head), sizeof(tail));
    memcpy(&tail_mask, mask + sizeof(head), sizeof(tail));
    return (RecentWord){head & head_mask, tail & tail_mask};
}

static inline RecentWord *slot_of(RecentWords recent, RecentWord key)
{
    const uint64 golden_ratio = UINT64CONST(0x9E3779B97F4A7C15);

    return &recent.slots[(key.head + key.tail) * golden_ratio >> 49 & recent.mask];
}

void recent_words_find(RecentWords recent, const Interner *spellings, const Span *words, int count,
                       int32 *numbers)
{
    RecentWord keys[WORDS_AT_ONCE], *slots[WORDS_AT_ONCE];
    Span others[WORDS_AT_ONCE];
    int32 places[WORDS_AT_ONCE], found[WORDS_AT_ONCE], n_others = 0;

    for (int i = 0; i < count; i++) {
        keys[i] = key_of(words[i]);
        __builtin_prefetch(slots[i] = slot_of(recent, keys[i]));
    }
    for (int i = 0; i < count; i++) {
        RecentWord key = keys[i];
        const RecentWord *slot = slots[i];
        bool is_other = (slot->head != key.head) | (slot->tail != key.tail) |
                        (words[i].length > READABLE_BYTES);

        numbers[i] = slot->number | -is_other;
    }
    /* This is a loop of its own, so that no lookup waits to learn where the last one stores. */
    for (int i = 0; i < count; i++) {
        places[n_others] = i;
        n_others += numbers[i] < 0;
    }
    if (n_others <= 0)
        return;
    for (int i = 0; i < n_others; i++)
        others[i] = words[places[i]];
    interner_find_all(spellings, others, n_others, found);
    for (int i = 0; i < n_others; i++) {
        RecentWord key = keys[places[i]];

        numbers[places[i]] = key.number = found[i];
        if (found[i] != NOT_FOUND && others[i].length <= READABLE_BYTES)
            *slots[places[i]] = key;
    }
}
