/* For code that runs on the backend's thread, with a runtime, and also in tasks, with NULL. */
#pragma once

#include "util/arena.h"

/* Memory that the backend can enlarge, and that a task must make do with. */
typedef struct Scratch {
    char *bytes;
    int64_t room;
} Scratch;

static inline bool scratch_reserve(Runtime *runtime, Scratch *scratch, int64_t bytes)
{
    if (runtime)
        RESERVE(runtime, scratch->bytes, scratch->room, bytes);
    return bytes <= scratch->room;
}

static inline void poll_unless_task(Runtime *runtime)
{
    if (runtime)
        runtime->poll(runtime);
}
