#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "port/pg_bswap.h"
#include "utils/datum.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "host/settings.h"
#include "input/keys.h"
#include "util/arena.h"
#include "util/utf8.h"

/* Keeps the table of small values in proportion to the interner. */
#define SMALL_VALUES_PER_KEY 8

Keys *keys_create(Runtime *runtime, Oid type)
{
    Keys *keys = ALLOCATE(runtime, Keys, 1);

    *keys = (Keys){runtime, interner_create(runtime, 0), type, .last_number = NOT_FOUND};
    if (OidIsValid(type))
        get_typlenbyval(type, &keys->length, &keys->by_value);
    return keys;
}

void keys_release(Keys *keys)
{
    interner_release(keys->interner);
    RELEASE(keys->runtime, keys->small_numbers);
    RELEASE(keys->runtime, keys);
}

/* Numbers a value that fits in a Datum. Small ones will skip the hash table next time. */
static int32 add_by_value(Keys *keys, Datum value)
{

    int32 number = interner_add(keys->interner, (char *)&value, sizeof(value));

    if (value < (Datum)SMALL_VALUES_PER_KEY * interner_count(keys->interner)) {
        RESERVE(keys->runtime, keys->small_numbers, keys->n_small, (int64)value + 1);
        keys->small_numbers[value] = number + 1;
    }
    return number;
}

int32 keys_add_by_hash(Keys *keys, Datum value)
{
    if (keys->by_value) {
        if (value != keys->last || keys->last_number == NOT_FOUND) {
            keys->last_number = add_by_value(keys, value);
            keys->last = value;
        }
        return keys->last_number;
    }
    if (keys->length == -1) {
        struct varlena *flat = PG_DETOAST_DATUM_PACKED(value);

        return interner_add(keys->interner, VARDATA_ANY(flat), (int32)VARSIZE_ANY_EXHDR(flat));
    }
    return interner_add(keys->interner, DatumGetPointer(value),
                        (int32)datumGetSize(value, false, keys->length));
}

/* Makes a Datum of a key's bytes again. */
static Datum key_value(const Keys *keys, int32 number)
{
    const char *bytes = interner_key(keys->interner, number);
    int32 length = interner_key_length(keys->interner, number);
    Datum value;

    if (keys->by_value) {
        memcpy(&value, bytes, sizeof(value));
        return value;
    }
    /* The copy is aligned, and has the header that a varlena needs. */
    return keys->length == -1 ? PointerGetDatum(cstring_to_text_with_len(bytes, length))
                              : PointerGetDatum(memcpy(palloc(length), bytes, length));
}

/* A speller gives what value::text gives, so that users can join on that. */
typedef struct Speller {
    const Keys *keys;
    FmgrInfo function;
    bool is_cast;
    int settings_level;
} Speller;

static Speller begin_spelling(const Keys *keys)
{
    Speller speller = {.keys = keys, .settings_level = fix_text_settings()};
    Oid function;
    bool is_varlena;

    if (!OidIsValid(keys->type))
        return speller;
    speller.is_cast = find_coercion_pathway(TEXTOID, keys->type, COERCION_EXPLICIT, &function) ==
                          COERCION_PATH_FUNC &&
                      get_func_nargs(function) == 1 && function < FirstNormalObjectId;
    if (!speller.is_cast)
        getTypeOutputInfo(keys->type, &function, &is_varlena);
    fmgr_info(function, &speller.function);
    return speller;
}

static const char *spell(Speller *speller, int32 number)
{
    if (!OidIsValid(speller->keys->type))
        return interner_key(speller->keys->interner, number);

    Datum spelled = FunctionCall1(&speller->function, key_value(speller->keys, number));

    return to_utf8(speller->is_cast ? TextDatumGetCString(spelled) : DatumGetCString(spelled));
}

static void end_spelling(const Speller *speller)
{
    AtEOXact_GUC(true, speller->settings_level);
}

const char *keys_describe(const Keys *keys, int32 number)
{
    Speller speller = begin_spelling(keys);
    const char *name = spell(&speller, number);

    end_spelling(&speller);
    return from_utf8(name);
}

typedef struct SortItem {
    uint64 prefix; /* decides most comparisons */
    const char *name;
    int32 number;
} SortItem;

static inline int compare_items(const SortItem *a, const SortItem *b)
{
    if (a->prefix != b->prefix)
        return a->prefix < b->prefix ? -1 : 1;
    return strcmp(a->name, b->name);
}

#define ST_SORT sort_items
#define ST_ELEMENT_TYPE SortItem
#define ST_COMPARE(a, b) compare_items(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

uint64 key_prefix(Oid type, const char *name)
{
    const uint64 sign = UINT64CONST(1) << 63;
    uint64 prefix = 0;

    if (type == INT2OID || type == INT4OID || type == INT8OID)
        return (uint64)strtoll(name, NULL, 10) ^ sign;
    memcpy(&prefix, name, strnlen(name, sizeof(prefix)));
    return pg_hton64(prefix);
}

static SortItem *spell_all(const Keys *keys, int32 count)
{
    Runtime *runtime = keys->runtime;
    SortItem *items = ALLOCATE(runtime, SortItem, count);
    Arena names = {0}; /* lives as long as the runtime */
    Speller speller = begin_spelling(keys);
    MemoryContext scratch =
        AllocSetContextCreate(CurrentMemoryContext, "nnmf key", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(scratch);

    for (int32 number = 0; number < count; number++) {
        const char *name = spell(&speller, number);

        items[number] = (SortItem){key_prefix(keys->type, name),
                                   arena_copy_string(runtime, &names, name, strlen(name)), number};
        MemoryContextReset(scratch);
        CHECK_FOR_INTERRUPTS();
    }
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(scratch);
    end_spelling(&speller);
    return items;
}

/* Sorts the items, and gives those with equal names one position. */
static SortedKeys sort_and_release(Runtime *runtime, SortItem *items, int32 count)
{
    sort_items(items, count);

    SortedKeys sorted = {0, ALLOCATE(runtime, const char *, count),
                         ALLOCATE(runtime, int32, count)};

    for (int32 i = 0; i < count; i++) {
        if (i == 0 || compare_items(&items[i - 1], &items[i]) != 0)
            sorted.names[sorted.count++] = items[i].name;
        sorted.positions[items[i].number] = sorted.count - 1;
        CHECK_FOR_INTERRUPTS();
    }
    RELEASE(runtime, items);
    return sorted;
}

SortedKeys keys_sort(const Keys *keys)
{
    int32 count = interner_count(keys->interner);

    return sort_and_release(keys->runtime, spell_all(keys, count), count);
}

SortedKeys keys_sort_spelled(Runtime *runtime, const char *const *names, int32 count, Oid type)
{
    SortItem *items = ALLOCATE(runtime, SortItem, count);

    for (int32 i = 0; i < count; i++)
        items[i] = (SortItem){key_prefix(type, names[i]), names[i], i};

    SortedKeys sorted = sort_and_release(runtime, items, count);
    const char **borrowed = sorted.names;

    /* Copies that lie in order are read faster by every later step. */
    sorted.names = copy_strings(runtime, borrowed, sorted.count);
    RELEASE(runtime, borrowed);
    return sorted;
}
