/*
 * Large blocks are mapped directly. They come zeroed without a pass over them, go back to the
 * system when released, and can use huge pages, which speed up the solver's scattered reads.
 */
#include "postgres.h"

#include <math.h>
#include <sys/mman.h>

#include "access/htup_details.h"
#include "utils/builtins.h"

#include "core/runtime.h"
#include "host/heap.h"

#define HUGE_PAGE ((size_t)2 << 20)
#define LARGE_BLOCK (HUGE_PAGE / 2)

/* A header sits just before each block, and says how to give it back. */
typedef struct Header {
    dlist_node link;
    void *allocation;
    size_t mapped; /* 0 for a small block */
    size_t counted;
} Header;

StaticAssertDecl(sizeof(Header) <= CACHE_LINE, "a header must fit before an aligned block");

char *pretty_size(double bytes)
{
    return TextDatumGetCString(
        DirectFunctionCall1(pg_size_pretty, Int64GetDatum((int64)Min(bytes, 0x1p62))));
}

void heap_use_budget(Heap *heap, Budget *budget)
{
    heap->budget->used -= heap->used;
    heap->budget = budget;
    budget->used += heap->used;
}

size_t heap_room(const Heap *heap)
{
    return heap->limit - Min(heap->limit, heap->budget->used);
}

/* Messages round a need up, so that one just over the limit does not look equal to it. */
static double rounded_up(double bytes)
{
    double unit = bytes < 10 * 0x1p20 ? 0x1p10 : 0x1p20;

    return ceil(bytes / unit) * unit;
}

static void check_limit(const Heap *heap, double bytes)
{
    double needed = (double)heap->budget->used + bytes;

    if (needed > (double)heap->limit)
        ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY),
                errmsg("nnmf needs at least %s of memory, but nnmf.max_memory allows %s",
                       pretty_size(rounded_up(needed)), pretty_size((double)heap->limit)),
                heap->budget->hint
                    ? errhint("%s", heap->budget->hint)
                    : errhint("Use a lower rank or fewer samples or features, or have a superuser "
                              "raise nnmf.max_memory. With the option \"execution\": \"scan\", a "
                              "fit's memory does not grow with the samples."));
}

/* Finds the aligned start of a block within its allocation, and writes the header before it. */
static Header *place_header(void *allocation, size_t alignment, size_t mapped, size_t counted)
{
    /* A mapping's header is within its first huge page, so that it touches no page of its own. */
    char *start = allocation;
    char *block = mapped
                      ? start + (TYPEALIGN(alignment, start) - (uintptr_t)start) + CACHE_LINE
                      : start + (TYPEALIGN(alignment, start + sizeof(Header)) - (uintptr_t)start);
    Header *header = (Header *)block - 1;

    *header = (Header){.allocation = allocation, .mapped = mapped, .counted = counted};
    return header;
}

static Header *map_block(Heap *heap, size_t counted)
{
    size_t mapped = counted + HUGE_PAGE;
    void *allocation =
        mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (allocation == MAP_FAILED)
        ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
                errdetail("The system refused nnmf a block of %s.", pretty_size((double)counted)),
                errhint("Use a lower rank, or fewer samples or features."));
#ifdef MADV_HUGEPAGE
    (void)madvise(allocation, mapped, MADV_HUGEPAGE);
#endif

    Header *header = place_header(allocation, HUGE_PAGE, mapped, counted);

    dlist_push_head(&heap->mappings, &header->link);
    return header;
}

void *heap_allocate(Heap *heap, size_t count, size_t size)
{
    /* The first check is in floating point, where the product cannot overflow. */
    check_limit(heap, (double)count * (double)size);

    size_t bytes = count * size;
    bool maps = bytes >= LARGE_BLOCK && !heap->is_lasting;
    size_t counted =
        maps ? TYPEALIGN(HUGE_PAGE, bytes + CACHE_LINE) : bytes + sizeof(Header) + CACHE_LINE;

    check_limit(heap, (double)counted);

    Header *header =
        maps ? map_block(heap, counted)
             : place_header(MemoryContextAllocExtended(heap->context, counted,
                                                       MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO),
                            CACHE_LINE, 0, counted);

    heap->used += counted;
    heap->budget->used += counted;
    return header + 1;
}

void heap_release(Heap *heap, void *block)
{
    if (!block)
        return;

    Header *header = (Header *)block - 1;

    heap->used -= header->counted;
    heap->budget->used -= header->counted;
    if (header->mapped) {
        dlist_delete(&header->link);
        (void)munmap(header->allocation, header->mapped);
    } else {
        pfree(header->allocation);
    }
}

uint8 *heap_fetch_slice(Heap *heap, Datum value, int32 offset, int32 length)
{
    check_limit(heap, length);

    MemoryContext caller = MemoryContextSwitchTo(heap->context);
    struct varlena *slice = PG_DETOAST_DATUM_SLICE(value, offset, length);

    MemoryContextSwitchTo(caller);
    Assert(VARSIZE(slice) == (Size)VARHDRSZ + length);
    heap->used += length;
    heap->budget->used += length;
    return (uint8 *)VARDATA(slice);
}

void heap_end(Heap *heap)
{
    while (!dlist_is_empty(&heap->mappings))
        heap_release(heap, dlist_head_element(Header, link, &heap->mappings) + 1);
    heap->budget->used -= heap->used;
}
