#include "util/arena.h"

#include <string.h>

/* Chunks stay just under a power of two, which leaves room for the allocator's header. */
#define FIRST_CHUNK ((size_t)2 << 10)
#define LARGEST_CHUNK ((size_t)8 << 20)
#define HEADER_ROOM 256
#define STRINGS_AHEAD 16

#define BYTES_BETWEEN_POLLS ((size_t)64 << 20)

typedef struct ArenaChunk {
    struct ArenaChunk *next;
    double bytes[];
} ArenaChunk;

static size_t aligned(size_t bytes)
{
    return (size_t)round_up((int64_t)bytes, sizeof(double));
}

void arena_reserve(Runtime *runtime, Arena *arena, size_t bytes)
{
    if (arena->chunks && arena->used + aligned(bytes) <= arena->room)
        return;

    size_t size = arena->chunks ? 4 * arena->chunk_size : FIRST_CHUNK;

    size = size < LARGEST_CHUNK ? size : LARGEST_CHUNK;

    size_t room = bytes > size - HEADER_ROOM ? aligned(bytes) : size - HEADER_ROOM;
    ArenaChunk *chunk = runtime->allocate(runtime, 1, sizeof(ArenaChunk) + room);

    chunk->next = arena->chunks;
    *arena = (Arena){.chunks = chunk, .room = room, .chunk_size = size};
}

void *arena_take(Runtime *runtime, Arena *arena, size_t bytes)
{
    arena_reserve(runtime, arena, bytes);
    arena->used += aligned(bytes);
    return (char *)arena->chunks->bytes + (arena->used - aligned(bytes));
}

void *arena_claim(Arena *arena, size_t bytes)
{
    size_t start = __atomic_fetch_add(&arena->used, aligned(bytes), __ATOMIC_RELAXED);

    return start + aligned(bytes) <= arena->room ? (char *)arena->chunks->bytes + start : NULL;
}

char *arena_copy_string(Runtime *runtime, Arena *arena, const char *bytes, size_t length)
{
    return memcpy(arena_take(runtime, arena, length + 1), bytes, length);
}

const char **copy_strings(Runtime *runtime, const char *const *strings, int32_t count)
{
    const char **copies = ALLOCATE(runtime, const char *, count);
    Arena arena = {0};

    for (int32_t i = 0; i < count; i++) {
        __builtin_prefetch(strings[smaller(i + STRINGS_AHEAD, count - 1)]);
        if (strings[i])
            copies[i] = arena_copy_string(runtime, &arena, strings[i], strlen(strings[i]));
        runtime->poll(runtime);
    }
    return copies;
}

Sample arena_copy_sample(Runtime *runtime, Arena *arena, Sample sample)
{
    if (sample.tail)
        sample.tail = memcpy(arena_take(runtime, arena, tail_size(sample.tail->count)), sample.tail,
                             tail_size(sample.tail->count));
    if (sample.count == 0)
        return (Sample){.unknown = sample.unknown, .tail = sample.tail};
    if (sample.values) {
        size_t bytes = sizeof(double) * sample.count;

        sample.values = memcpy(arena_take(runtime, arena, bytes), sample.values, bytes);
    } else {
        size_t bytes = sizeof(Entry) * sample.count;

        sample.entries = memcpy(arena_take(runtime, arena, bytes), sample.entries, bytes);
    }
    return sample;
}

void arena_release(Runtime *runtime, Arena *arena)
{
    for (ArenaChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        RELEASE(runtime, chunk);
    }
    *arena = (Arena){0};
}

void *array_reserve(Runtime *runtime, void *items, int64_t *capacity, int64_t needed, size_t size)
{
    int64_t grown = larger(needed, larger(16, 2 * *capacity));
    char *moved = runtime->allocate(runtime, (size_t)grown, size);
    size_t bytes = (size_t)*capacity * size;

    for (size_t done = 0; done < bytes; done += BYTES_BETWEEN_POLLS) {
        runtime->poll(runtime);
        memcpy(moved + done, (char *)items + done,
               bytes - done < BYTES_BETWEEN_POLLS ? bytes - done : BYTES_BETWEEN_POLLS);
    }
    RELEASE(runtime, items);
    *capacity = grown;
    return moved;
}
