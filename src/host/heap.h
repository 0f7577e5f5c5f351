/* Memory that is counted against a limit before it is taken. */
#pragma once

#include "lib/ilist.h"

/* The bytes of all heaps that are held to one limit together. */
typedef struct Budget {
    size_t used;
    const char *hint; /* for the error at the limit; NULL for the usual one */
} Budget;

typedef struct Heap {
    MemoryContext context; /* holds the small blocks */
    dlist_head mappings;   /* the large ones */
    size_t used, limit;
    bool is_lasting; /* then the context holds all blocks, where the server can show them */
    Budget *budget;
} Heap;

/* Counts the heap's blocks in this budget from now on. The budget must outlive the heap. */
void heap_use_budget(Heap *heap, Budget *budget);

/* Returns how many bytes are left below the limit. */
size_t heap_room(const Heap *heap);

/* Returns a block that is zeroed and aligned to a cache line. Past the limit it raises an error. */
void *heap_allocate(Heap *heap, size_t count, size_t size);
void heap_release(Heap *heap, void *block);

/* Fetches part of a value, which must have that many bytes. They last as long as the heap. */
uint8 *heap_fetch_slice(Heap *heap, Datum value, int32 offset, int32 length);

/* Gives the large blocks back; deleting the context does the rest. */
void heap_end(Heap *heap);

/* Formats a size as pg_size_pretty does. */
char *pretty_size(double bytes);
