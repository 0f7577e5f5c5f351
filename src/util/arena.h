/* Storage for data whose size is not known until all of it has arrived. */
#pragma once

#include "core/data/matrix.h"

/* Many small pieces that never move, and are released together. All zero is an empty arena. */
typedef struct Arena {
    struct ArenaChunk *chunks;
    size_t used, room, chunk_size; /* of the newest chunk */
} Arena;

/* Returns a piece that is zeroed, and aligned for a double. */
void *arena_take(Runtime *runtime, Arena *arena, size_t bytes);

/* Tasks may claim the room that the backend has reserved. They get NULL once it is used up. */
void arena_reserve(Runtime *runtime, Arena *arena, size_t bytes);
void *arena_claim(Arena *arena, size_t bytes);

char *arena_copy_string(Runtime *runtime, Arena *arena, const char *bytes, size_t length);
Sample arena_copy_sample(Runtime *runtime, Arena *arena, Sample sample);
void arena_release(Runtime *runtime, Arena *arena);

/* Copies a list of strings, of which any may be NULL. The copies last as long as the runtime. */
const char **copy_strings(Runtime *runtime, const char *const *strings, int32_t count);

/* Moves an array to a larger block, whose new room is zero. Call it through RESERVE. */
void *array_reserve(Runtime *runtime, void *items, int64_t *capacity, int64_t needed, size_t size);

/* Makes room for the needed number of items, which may move the array. */
#define RESERVE(runtime, items, capacity, needed)                                                  \
    do {                                                                                           \
        if ((needed) > (capacity))                                                                 \
            (items) = array_reserve(runtime, items, &(capacity), needed, sizeof(*(items)));        \
    } while (0)
